apiVersion: v1
kind: Service
metadata:
  name: metrics
  labels: {app: manager}
spec:
  type: ClusterIP
  sessionAffinity: None
  selector: {app: manager}
  ports:
  - {name: https, port: 8443, targetPort: metrics, protocol: TCP}
  - {name: http, port: 8080}
