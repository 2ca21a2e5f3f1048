{{- range $hook := list
  (list "Secret" "late" "10" "")
  (list "ServiceAccount" "zebra" "2" "before-hook-creation")
  (list "ConfigMap" "ant" "2" "hook-succeeded")
  (list "Secret" "mole" "2" "before-hook-creation,hook-succeeded")
  (list "ConfigMap" "never-deleted" "0" "hook-failed")
  (list "ConfigMap" "early" "-1" "") }}
---
apiVersion: v1
kind: {{ index $hook 0 }}
metadata:
  name: {{ index $hook 1 }}
  labels: {note: {{ $.Values.note | quote }} }
  annotations:
    helm.sh/hook: pre-install,post-upgrade
    helm.sh/hook-weight: {{ index $hook 2 | quote }}
    {{- with index $hook 3 }}
    helm.sh/hook-delete-policy: {{ . }}
    {{- end }}
{{- end }}
