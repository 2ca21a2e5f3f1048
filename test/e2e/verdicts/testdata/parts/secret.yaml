apiVersion: v1
kind: Secret
metadata:
  name: login
type: kubernetes.io/basic-auth
stringData: {username: guest}
