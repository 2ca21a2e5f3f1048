# yaml-language-server: $schema=schema.json
# A small chart with the same hazards as Agones. It is the offline demo, and its output is the golden files.
formatVersion: 1
package: sample-operator
registry: registry.example.com/sample

chart:
  name: sample
  repository: sample/repository
  tagValue: image.tag

operator:
  memoryLimit: 256Mi
  bindableRoles: [system:auth-delegator]

images:
  values: image
  replace:
    - {repository: registry.example.com/withdrawn/kubectl, with: registry.example.com/tools/kubectl:1.34}

crds:
  templates: crds
  switch: crds.install
  shapedBy: [crds.maxPlayers]
  holdFrom: 1.2.0

adapt:
  overlay: sample/overlay.tpl
  defaults:
    crds: {cleanupOnDelete: false}
  drop:
    - {path: certs/, instead: "tls.generate is false, and no certificate is given. Set tls.cert and tls.key"}
  certificates:
    - {name: ca, template: tls.yaml, variable: authority}
    - {name: server, template: tls.yaml, variable: serving, restarts: [server.yaml]}
  hooks:
    - {template: hooks/cleanup.yaml, event: pre-delete}

profiles:
  - name: everything
    values:
      crds: {cleanupOnDelete: true}
      metrics: {enabled: true}
  - name: own-certificate
    values:
      tls: {generate: false, cert: certificate, key: key}

install:
  deleteHook: crds.cleanupOnDelete
  crds: [lobbies.games.example.com]

kubernetes:
  - {from: "1.0", min: "1.30", max: "1.33"}
  - {from: "1.2", min: "1.32", max: "1.35"}

api:
  group: charts.example.com
  version: v1alpha1
  kind: Sample
  plural: samples
  namespace: sample-system
  description: An installation of the sample lobby service. The spec holds the chart's values.
  example: {replicas: 2}
  fields:
    - {path: replicas, type: integer, title: Replicas, description: Number of server pods.}
    - {path: metrics, type: object, title: Metrics, description: How the server exports metrics.}
    - {path: metrics.enabled, type: boolean, title: Export metrics, description: Create a Service for the metrics.}

csv:
  displayName: Sample
  summary: A made-up lobby service, for trying agones-olm.
  description: |
    This operator installs a made-up lobby service. Its images do not exist: it is here to show what agones-olm makes.
  icon: sample/icon.svg
  categories: [Application Runtime]
  capabilities: Seamless Upgrades
  keywords: [sample]
  provider: agones-olm
  repository: https://github.com/agones-operator/agones-olm
  license: Apache-2.0
  links:
    - {name: Source, url: https://github.com/agones-operator/agones-olm}
  owned:
    - kind: Lobby
      displayName: Lobby
      description: A room in which players wait for a match.
      resources: [{kind: Pod, version: v1}]
      spec:
        - {path: players, title: Players, description: How many players make a match.}
        - {path: modes, title: Modes, description: Game modes on offer.}
      status:
        - {path: waiting, title: Waiting, description: Players in the room now.}
      example: {players: 8}
