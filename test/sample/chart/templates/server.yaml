apiVersion: apps/v1
kind: Deployment
metadata:
  name: lobby-server
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/instance: {{ .Release.Name }}
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: lobby-server}
  template:
    metadata:
      labels: {app: lobby-server}
      annotations:
        example.com/revision: {{ .Release.Revision | quote }}
        {{- range $key, $value := .Values.podAnnotations }}
        {{ quote $key }}: {{ quote $value }}
        {{- end }}
    spec:
      serviceAccountName: lobby-server
      containers:
        - name: server
          image: "{{ .Values.image.registry }}/{{ .Values.image.server.name }}:{{ .Values.image.tag }}"
          args: [serve]
          env:
            - name: SIDECAR
              value: "{{ .Values.image.registry }}/{{ .Values.image.sidecar.name }}:{{ .Values.image.tag }}"
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /ready}
          resources:
            requests: {cpu: 0.1}
          volumeMounts:
            - {name: tls, mountPath: /tls}
      volumes:
        - name: tls
          secret: {secretName: lobby-tls}
---
apiVersion: v1
kind: Service
metadata:
  name: lobby
spec:
  selector: {app: lobby-server}
  ports:
    - {name: https, port: 443, targetPort: https}
