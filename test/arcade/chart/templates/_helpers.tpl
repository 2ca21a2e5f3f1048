{{- define "arcade.isClosed" }}
  {{- if eq .Values.policy "closed" }}true{{ end }}
{{- end }}

{{- define "arcade.job" }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .root.Release.Name }}-{{ .name }}
  annotations:
    helm.sh/hook: {{ .events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: job, image: "registry.example.com/arcade/tools:3"}
{{- end }}
