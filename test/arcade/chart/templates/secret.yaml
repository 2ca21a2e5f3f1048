{{- $name := include "toolbox.name" (list . "keys") }}
{{- $ca := genCA "arcade" 365 }}
{{- $serving := genSignedCert $name nil (list $name) 365 $ca }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
data:
  admin: {{ randAlphaNum 20 | b64enc | quote }}
  token: {{ include "toolbox.password" (dict "secret" $name "key" "token" "context" $) }}
  salt: {{ include "toolbox.password" (dict "secret" $name "key" "salt" "context" $) }}
  {{- range .Values.players }}
  player-{{ . }}: {{ 12 | randAlpha | b64enc }}
  {{- end }}
  ca.crt: {{ b64enc $ca.Cert }}
  tls.crt: {{ b64enc $serving.Cert }}
  tls.key: {{ b64enc $serving.Key }}
