apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  labels: {version: {{ .Chart.Version | quote }} }
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
      - name: app
        image: registry.example.com/app:1.0.0
        env:
        - {name: LOG_LEVEL, value: info}
        - {name: REGION, value: {{ .Values.region | quote }} }
        - {name: PORT, value: ""}
        {{- with .Values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {greeting: {{ .Values.greeting | quote }} }
