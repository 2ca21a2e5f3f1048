{{- $shared := randAlphaNum 20 }}
apiVersion: v1
kind: Secret
metadata: {name: passwords}
data:
  {{- range .Values.players }}
  player-{{ . }}: {{ randAlpha 12 | b64enc }}
  {{- end }}
  {{- if .Values.optional }}
  optional: {{ randNumeric 16 | b64enc }}
  {{- end }}
  id: {{ uuidv4 | b64enc }}
  salt: {{ randBytes 24 }}
  shared: {{ b64enc $shared }}
---
apiVersion: v1
kind: Secret
metadata: {name: passwords-copy}
stringData: {shared: {{ quote $shared }}, url: "db://app:{{ $shared }}@db"}
