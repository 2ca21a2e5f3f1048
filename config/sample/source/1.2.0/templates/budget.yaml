apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lobby-server
  namespace: {{ .Release.Namespace }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: lobby-server}
