apiVersion: v1
kind: Secret
metadata: {name: cache}
stringData: {password: {{ randAlphaNum 24 | quote }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cache}
data: {size: {{ .Values.size | quote }}, chart: {{ .Chart.Name }}, source: {{ .Template.Name }} }
---
{{ include "workload" (list "cache" (randAlpha 6)) }}
