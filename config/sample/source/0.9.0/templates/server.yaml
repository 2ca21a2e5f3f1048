apiVersion: apps/v1
kind: Deployment
metadata:
  name: lobby-server
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: lobby-server}
  template:
    metadata:
      labels: {app: lobby-server}
      annotations:
        example.com/revision: {{ .Release.Revision | quote }}
    spec:
      serviceAccountName: lobby-server
      containers:
        - name: server
          image: "{{ .Values.image.registry }}/{{ .Values.image.server.name }}:{{ .Values.image.tag }}"
          env:
            - name: SIDECAR
              value: "{{ .Values.image.registry }}/{{ .Values.image.sidecar.name }}:{{ .Values.image.tag }}"
          volumeMounts:
            - {name: tls, mountPath: /tls}
      volumes:
        - name: tls
          secret: {secretName: lobby-tls}
