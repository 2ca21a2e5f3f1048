{{- if .Values.crds.cleanupOnDelete }}
apiVersion: batch/v1
kind: Job
metadata:
  name: lobby-cleanup
  namespace: {{ .Release.Namespace }}
  annotations:
    helm.sh/hook: pre-delete
spec:
  template:
    spec:
      serviceAccountName: lobby-server
      restartPolicy: Never
      containers:
        - name: cleanup
          image: registry.example.com/withdrawn/kubectl:1.20
          args: [delete, lobbies, --all, --all-namespaces]
{{- end }}
