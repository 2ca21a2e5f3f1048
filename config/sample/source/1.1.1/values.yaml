image:
  registry: registry.example.com/sample
  tag: 0.0.0
  server: {name: lobby-server}
  sidecar: {name: lobby-sidecar}
replicas: 2
crds:
  install: true
  cleanupOnDelete: true
  maxPlayers: 100
tls:
  generate: true
  cert: ""
  key: ""
metrics:
  enabled: false
