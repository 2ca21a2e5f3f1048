apiVersion: v1
kind: ServiceAccount
metadata:
  name: helper
automountServiceAccountToken: false
