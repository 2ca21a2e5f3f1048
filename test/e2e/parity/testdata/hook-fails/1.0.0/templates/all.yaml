apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {outcome: {{ .Values.outcome }} }
{{- range $name, $argument := dict "a-backup" "succeed" "b-migration" .Values.outcome "c-report" "succeed" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  annotations: {helm.sh/hook: pre-upgrade}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: job, image: "registry.example.com/migrate:1", args: [{{ $argument }}]}
{{- end }}
