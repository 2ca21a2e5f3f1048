apiVersion: v1
kind: ConfigMap
metadata: {name: release-facts}
data:
  install: {{ quote .Release.IsInstall }}
  upgrade: {{ quote .Release.IsUpgrade }}
  revision: {{ quote .Release.Revision }}
  service: {{ .Release.Service }}
{{- if .Release.IsInstall }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: first-revision-only}
{{- end }}
