image:
  registry: registry.example.com/sample
  tag: 1.2.0
  server: {name: lobby-server}
  sidecar: {name: lobby-sidecar}
replicas: 2
podAnnotations: {}
crds:
  install: true
  cleanupOnDelete: true
  cleanupHangs: false
  maxPlayers: 100
tls:
  generate: true
  cert: ""
  key: ""
webhook:
  timeoutSeconds: 30
  annotations: {}
metrics:
  enabled: false
