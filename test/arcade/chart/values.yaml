global:
  registry: registry.example.com
image: {repository: arcade/server, tag: ""}
exporter:
  enabled: false
  image: registry.example.com/arcade/exporter@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
greeting: "Welcome to {{ .Release.Name }}"
players: [ada, grace]
crds: {install: false, tier: free}
ingress: {enabled: false, host: ""}
budget: {}
policy: none
cleanup: {enabled: true}
extraObjects: []
sessions: {enabled: false}
