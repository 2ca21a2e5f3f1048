apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: manager
spec:
  minAvailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app: manager}
