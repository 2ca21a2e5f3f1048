apiVersion: v1
kind: Service
metadata:
  name: widgets-metrics
spec:
  ports:
  - port: 8443
