apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: manager
spec:
  podSelector:
    matchLabels: {app: manager}
  policyTypes: [Ingress]
  ingress:
  - from:
    - ipBlock: {cidr: 192.0.2.0/24}
    ports:
    - {port: 8443, protocol: TCP}
