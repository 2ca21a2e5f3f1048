apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: sample-operator
  name: sample-operator-metrics
spec:
  ports:
  - name: https
    port: 8443
    protocol: TCP
    targetPort: metrics
  selector:
    app.kubernetes.io/name: sample-operator
