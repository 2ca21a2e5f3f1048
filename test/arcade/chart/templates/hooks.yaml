{{- include "arcade.job" (dict "root" . "name" "seed" "events" "post-install") }}
---
{{- include "arcade.job" (dict "root" . "name" "migrate" "events" "pre-upgrade") }}
{{- if .Values.cleanup.enabled }}
---
{{- include "arcade.job" (dict "root" . "name" "cleanup" "events" "pre-delete") }}
{{- end }}
{{- if .Release.IsInstall }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-once
  annotations:
    helm.sh/hook: pre-install
stringData:
  id: {{ uuidv4 }}
{{- end }}
