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
          image: "{{ .Values.image.registry }}/{{ .Values.image.server.name }}:{{ .Values.image.tag }}"
          args: [cleanup]
          env:
            - {name: HANG, value: {{ quote .Values.crds.cleanupHangs }}}
{{- end }}
