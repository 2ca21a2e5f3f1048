apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-server
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}-server}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}-server}
      annotations:
        checksum/config: {{ include (print $.Template.BasePath "/config.yaml") . | sha256sum }}
        checksum/keys: {{ include (print $.Template.BasePath "/secret.yaml") . | fromYaml | toJson | sha256sum }}
    spec:
      containers:
        - name: server
          image: {{ .Values.global.registry }}/{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          args: [--scores={{ include "toolbox.name" (list .Subcharts.scores .Subcharts.scores.Chart.Name) }}]
        {{- with .Values.exporter }}
        {{- if .enabled }}
        - name: exporter
          image: {{ .image }}
        {{- end }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-server
spec:
  selector: {app: {{ .Release.Name }}-server}
  ports: [{port: 443}]
