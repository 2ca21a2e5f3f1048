{{- /* Takes a name and the value of the pods' annotation rollme. */}}
{{- define "workload" }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ first . }} }
spec:
  selector: {matchLabels: {app: {{ first . }} }}
  template:
    metadata:
      labels: {app: {{ first . }} }
      annotations: {rollme: {{ last . | quote }} }
    spec:
      containers:
      - {name: app, image: "registry.example.com/app:1.0.0"}
{{- end }}

{{- define "job.pod" }}
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: job, image: "registry.example.com/migrate:1", args: [{{ .Values.greeting | quote }}]}
{{- end }}
