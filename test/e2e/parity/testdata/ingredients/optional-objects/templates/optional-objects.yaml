{{- if .Values.optional }}
apiVersion: v1
kind: ServiceAccount
metadata: {name: optional}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: optional-and-kept
  annotations: {helm.sh/resource-policy: keep}
{{- end }}
