{{- $authority := genCA "lobby-ca" 365 }}
{{- $serving := genSignedCert "lobby" nil (list (printf "lobby.%s.svc" .Release.Namespace)) 365 $authority }}
apiVersion: v1
kind: Secret
metadata:
  name: lobby-tls
  namespace: {{ .Release.Namespace }}
data:
  {{- if .Values.tls.generate }}
  ca.crt: {{ $authority.Cert | b64enc }}
  tls.crt: {{ $serving.Cert | b64enc }}
  tls.key: {{ $serving.Key | b64enc }}
  {{- else }}
  tls.crt: {{ .Values.tls.cert | default (.Files.Get "certs/server.crt") | b64enc }}
  tls.key: {{ .Values.tls.key | default (.Files.Get "certs/server.key") | b64enc }}
  {{- end }}
