{{- $authority := genCA "lobby-ca" 365 }}
{{- $serving := genSignedCert "lobby" nil (list (printf "lobby.%s.svc" .Release.Namespace)) 365 $authority }}
{{- $ca := $authority.Cert }}{{ $cert := $serving.Cert }}{{ $key := $serving.Key }}
{{- if not .Values.tls.generate }}
  {{- $cert = .Values.tls.cert | default (.Files.Get "certs/server.crt") }}
  {{- $key = .Values.tls.key | default (.Files.Get "certs/server.key") }}
  {{- $ca = $cert }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: lobby-tls
  namespace: {{ .Release.Namespace }}
data:
  ca.crt: {{ b64enc $ca }}
  tls.crt: {{ b64enc $cert }}
  tls.key: {{ b64enc $key }}
---
# What the server's other clients trust.
apiVersion: v1
kind: Secret
metadata:
  name: lobby-ca
  namespace: {{ .Release.Namespace }}
data:
  ca.crt: {{ b64enc $ca }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: lobby
  annotations: {{ toJson .Values.webhook.annotations }}
webhooks:
  - name: lobbies.games.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    clientConfig:
      service: {name: lobby, namespace: {{ .Release.Namespace }}, path: /validate}
      caBundle: {{ b64enc $ca }}
    rules:
      - {apiGroups: [games.example.com], apiVersions: [v1], resources: [lobbies], operations: [CREATE, UPDATE]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.matches.games.example.com
spec:
  group: matches.games.example.com
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {name: lobby, namespace: {{ .Release.Namespace }}}
  caBundle: {{ b64enc $ca }}
