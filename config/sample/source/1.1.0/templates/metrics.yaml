{{- if .Values.metrics.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: lobby-metrics
  namespace: {{ .Release.Namespace }}
spec:
  selector: {app: lobby-server}
  ports:
    - {name: metrics, port: 8080}
{{- end }}
