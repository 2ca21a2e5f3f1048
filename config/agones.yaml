# yaml-language-server: $schema=schema.json
formatVersion: 1
package: agones-operator
# Generated files name your registry, once you set it. Nothing is pushed without --registry.
# registry: quay.io/YOUR-ORGANISATION

chart:
  name: agones
  repository: https://agones.dev/chart/stable
  tagValue: agones.image.tag
  featureGates: {file: defaultfeaturegates.yaml, value: agones.featureGates, separator: "&"}

catalog:
  # A published version never changes. To ship a fix to one, list a rebuild, such as 1.60.0-1.
  rebuilds: []
  deprecations: []

operator:
  memoryLimit: 512Mi
  rollBackEdits: true
  bindableRoles: [system:auth-delegator, extension-apiserver-authentication-reader]

images:
  values: agones.image
  architectures: [{name: amd64}, {name: arm64, versions: ">=1.24"}]
  # The delete hook needs only /bin/sh and kubectl. Upstream itself moved to this image.
  replace:
    - {repository: bitnami/kubectl, with: alpine/kubectl:1.33.4}
    - {repository: lachlanevenson/k8s-kubectl, with: alpine/kubectl:1.33.4}

crds:
  templates: crds
  switch: agones.crds.install
  shapedBy:
    - gameservers.podPreserveUnknownFields
    - gameservers.selectableFields
    - gameservers.lists.maxItems
  # OLM v1 runs on clusters that Agones supports from 1.45, and refuses an upgrade that drops a field.
  held:
    - versions: ">=1.48"
      holds:
        - crd: gameservers.agones.dev
          field: v1.spec.template.spec.resourceClaims[].source
          schema: &claimSource
            type: object
            description: Has no effect, since Kubernetes 1.31 dropped it. It stays so that OLM v1 can upgrade.
            properties: {resourceClaimName: {type: string}, resourceClaimTemplateName: {type: string}}
        - {crd: gameserversets.agones.dev, field: &inTemplate "v1.spec.template.spec.template.spec.resourceClaims[].source", schema: *claimSource}
        - {crd: fleets.agones.dev, field: *inTemplate, schema: *claimSource}
  holdFrom: 1.60.0

adapt:
  overlay: agones/overlay.tpl
  defaults:
    agones:
      crds: {cleanupOnDelete: false}
    allocationEndpoint:
      projectID: ""
      image: gcr.io/endpoints-release/endpoints-runtime:2
  drop:
    - path: certs/allocator/
      instead: >-
        agones.allocator.generateTLS is false, and no certificate is given. Set agones.allocator.tlsCert and tlsKey
        (Agones 1.19 on), or manage the Secrets yourself with agones.allocator.disableSecretCreation (1.16 on)
    - path: certs/
      instead: >-
        agones.controller.generateTLS is false, and no certificate is given. Set agones.controller.tlsCert and tlsKey
        (Agones 1.19 on), or manage the Secret yourself with disableSecret and disableCaBundle (1.22 on)
    # The operator never runs "helm test".
    - path: templates/tests/
  edits:
    # The chart falls back on a packaged client CA, whose private key is public.
    - template: service/allocation.yaml
      find: '\(\.Files\.Glob "certs/[^}]*'
      replace: 'include "overlay.noClientCA" . '
    # These charts lack the value, so their extensions pods would not roll for a new certificate.
    - template: extensions-deployment.yaml
      versions: ">=1.30 <1.32"
      find: 'extensions\.generateTLS'
      replace: controller.generateTLS
    # These pods answer the webhooks, and two run at once by default. With Recreate, each change would leave a gap.
    # On the host's network a new pod may need the old one's port.
    - template: extensions-deployment.yaml
      versions: ">=1.30"
      find: 'type: Recreate'
      replace: |-
        type: RollingUpdate
            rollingUpdate: {maxSurge: 1, maxUnavailable: {{ if .Values.agones.extensions.hostNetwork }}1{{ else }}0{{ end }}}
    # Several controllers elect a leader, so one that cannot start need not replace one that works. The upgrades to 1.31
    # and 1.32 may come from a pod that holds no election, and must not run beside it.
    - template: controller.yaml
      versions: ">=1.33"
      find: 'type: Recreate'
      replace: 'type: {{ gt $replicas 1 | ternary "RollingUpdate" "Recreate" }}'
  # From Agones's pkg/util/runtime/features.go. The charts list their gates from 1.28.
  gates:
    - {name: ContainerPortAllocation, versions: "<1.12"}
    - {name: CustomFasSyncInterval, versions: ">=1.17 <1.28"}
    - {name: Example, versions: "<1.28"}
    - {name: NodeExternalDNS, versions: ">=1.12 <1.25"}
    - {name: PlayerAllocationFilter, versions: ">=1.16 <1.28"}
    - {name: PlayerTracking, versions: "<1.28"}
    - {name: ResetMetricsOnDelete, versions: ">=1.26 <1.28"}
    - {name: RollingUpdateOnReady, versions: "<1.18"}
    - {name: SDKGracefulTermination, versions: ">=1.18 <1.28"}
    - {name: SDKWatchSendOnExecute, versions: "<1.19"}
    - {name: StateAllocationFilter, versions: ">=1.16 <1.28"}
    - {name: FeatureGKEAutopilotExtendedDurationPods, versions: "1.37.x", unknown: true}
  # 1.47.0 is the first chart with a schema. 1.48.0 corrects these, which block an upgrade that sets them.
  schema:
    - versions: "1.47.x"
      paths:
        - agones.controller.customCertSecretPath
        - agones.extensions.customCertSecretPath
        - agones.controller.topologySpreadConstraints
        - agones.extensions.topologySpreadConstraints
        - agones.allocator.topologySpreadConstraints
        - agones.ping.topologySpreadConstraints
      with: {type: [array, object]}
    - versions: "1.47.x"
      paths: [agones.serviceaccount.sdk.annotations]
      with: {type: object}
  certificates:
    - {name: webhook-ca, template: extensions.yaml, variable: ca}
    - {name: webhook, template: extensions.yaml, variable: cert, restarts: [controller.yaml, extensions-deployment.yaml]}
    # Matchmakers hold copies of the allocator's CA and of the client's certificate.
    - {name: allocator-client, template: service/allocation.yaml, variable: selfSigned, restarts: [service/allocation.yaml], grace: trusted}
    - {name: allocator-ca, template: service/allocation.yaml, variable: ca, grace: trusted}
    - {name: allocator, template: service/allocation.yaml, variable: cert, restarts: [service/allocation.yaml], grace: served}
  sharedSecrets: [allocator-client-ca]
  hooks:
    - {template: hooks/pre_delete_hook.yaml, event: pre-delete}
    - {template: hooks/sa.yaml, event: pre-delete}
    - {template: hooks/scripts.yaml, event: pre-delete}

# The example resource is always rendered as well.
profiles:
  - name: everything
    allFeatureGates: true
    values:
      gameservers: {namespaces: [default, games]}
      agones:
        crds: {cleanupOnDelete: true}
        metrics: {serviceMonitor: {enabled: true}}
        ping: {pdb: {enabled: true}}
        allocator: {pdb: {enabled: true}}
  - name: own-certificates
    versions: ">=1.19"
    values:
      agones:
        controller: {generateTLS: false, tlsCert: certificate, tlsKey: key}
        allocator: {generateTLS: false, tlsCert: certificate, tlsKey: key, clientCAs: {studio.crt: certificate}}
  - name: cert-manager
    versions: ">=1.22"
    values:
      agones:
        controller: &injected
          generateTLS: false
          disableSecret: true
          allocationApiService: &ca {disableCaBundle: true, annotations: {cert-manager.io/inject-ca-from: agones-system/agones-cert}}
          validatingWebhook: *ca
          mutatingWebhook: *ca
        extensions: *injected
        allocator: {generateTLS: false, disableSecretCreation: true}
  - name: allocation-endpoint
    versions: ">=1.18"
    values:
      allocationEndpoint: {projectID: example-project}

install:
  deleteHook: agones.crds.cleanupOnDelete
  crds:
    - fleetautoscalers.autoscaling.agones.dev
    - fleets.agones.dev
    - gameserversets.agones.dev
    - gameservers.agones.dev
    - gameserverallocationpolicies.multicluster.agones.dev
  openShift:
    - name: services
      runAsUser: 1000
      accounts:
        - {name: agones-controller, value: agones.serviceaccount.controller.name}
        - {name: agones-allocator, value: agones.serviceaccount.allocator.name}
        # The ping pods name no account.
        - {name: default}
    - name: game-servers
      runAsUser: 1000
      hostPorts: true
      namespaces: gameservers.namespaces
      accounts:
        - {name: agones-sdk, value: agones.serviceaccount.sdk.name}

test:
  smoke:
    - create:
        apiVersion: agones.dev/v1
        kind: Fleet
        metadata: {name: smoke}
        spec:
          replicas: 2
          template:
            spec:
              ports: [{name: game, containerPort: 7654}]
              template:
                spec:
                  containers:
                    - {name: game, image: us-docker.pkg.dev/agones-images/examples/simple-game-server:0.43}
      until: {status: {readyReplicas: 2}}
      stays: {status: {allocatedReplicas: 1}}
    - create:
        apiVersion: allocation.agones.dev/v1
        kind: GameServerAllocation
        # The oldest versions have no selectors.
        spec: {required: {matchLabels: {agones.dev/fleet: smoke}}}
      until: {status: {state: Allocated}}

kubernetes:
  - {from: "1.11", min: "1.17", max: "1.17"}
  - {from: "1.13", min: "1.18", max: "1.18"}
  - {from: "1.16", min: "1.19", max: "1.19"}
  - {from: "1.17", min: "1.20", max: "1.20"}
  - {from: "1.19", min: "1.21", max: "1.21"}
  - {from: "1.23", min: "1.22", max: "1.22"}
  - {from: "1.26", min: "1.23", max: "1.23"}
  - {from: "1.29", min: "1.24", max: "1.24"}
  - {from: "1.30", min: "1.23", max: "1.25"}
  - {from: "1.31", min: "1.24", max: "1.26"}
  - {from: "1.34", min: "1.25", max: "1.27"}
  - {from: "1.36", min: "1.26", max: "1.28"}
  - {from: "1.40", min: "1.27", max: "1.29"}
  - {from: "1.43", min: "1.28", max: "1.30"}
  - {from: "1.45", min: "1.29", max: "1.31"}
  - {from: "1.48", min: "1.30", max: "1.32"}
  - {from: "1.50", min: "1.31", max: "1.33"}
  - {from: "1.54", min: "1.32", max: "1.34"}
  - {from: "1.57", min: "1.33", max: "1.35"}
  - {from: "1.60", min: "1.34", max: "1.36"}

api:
  group: charts.agones.dev
  version: v1alpha1
  kind: Agones
  plural: agones
  namespace: agones-system
  description: >-
    An installation of Agones. The spec holds the values of the Agones Helm chart.
    Create one per cluster, in the operator's own namespace.
  example:
    gameservers:
      namespaces: [default]
  fields:
    - {path: gameservers, type: object, title: Game servers, description: Where game servers may run and which host ports they get.}
    - {path: gameservers.namespaces, type: strings, title: Namespaces, description: Namespaces that may hold game servers. Each must exist.}
    - {path: gameservers.minPort, type: integer, title: Lowest port, description: First host port that a game server can be given.}
    - {path: gameservers.maxPort, type: integer, title: Highest port, description: Last host port that a game server can be given.}
    - {path: agones, type: object, title: Agones, description: Settings of Agones's own services.}
    - {path: agones.featureGates, type: string, title: Feature gates, description: "Gates to change, such as PlayerTracking=true&CountsAndLists=false."}
    - {path: agones.crds, type: object, title: Custom resources, description: What happens to Fleets and GameServers. The CRDs themselves come with the operator.}
    - {path: agones.crds.cleanupOnDelete, type: boolean, title: Destroy game servers on delete, description: "If true, deleting this resource first deletes every Fleet and GameServer, with players on them or not."}
    - {path: agones.image, type: object, title: Images, description: Where Agones's images come from. Leave the tag alone; it follows the operator's version.}
    - {path: agones.image.registry, type: string, title: Image registry, description: Registry and namespace that hold Agones's images.}
    - {path: agones.metrics, type: object, title: Metrics, description: How Agones exports metrics.}
    - {path: agones.metrics.prometheusEnabled, type: boolean, title: Prometheus metrics, description: Serve metrics in Prometheus's format.}
    - {path: agones.metrics.serviceMonitor, type: object, title: ServiceMonitors, description: Scraping by the Prometheus Operator.}
    - {path: agones.metrics.serviceMonitor.enabled, type: boolean, title: Create ServiceMonitors, description: Needs the Prometheus Operator's CRDs.}
    - {path: agones.controller, type: object, title: Controller, description: The service that manages Fleets and GameServers.}
    - {path: agones.controller.replicas, type: integer, title: Controller replicas, description: Number of controller pods. One leads at a time.}
    - {path: agones.controller.logLevel, type: string, title: Controller log level, description: "For example debug, info or error."}
    - {path: agones.controller.generateTLS, type: boolean, title: Generate webhook certificate, description: "If false, give tlsCert and tlsKey, or manage the Secret yourself."}
    - {path: agones.controller.resources, type: object, title: Controller resources, description: Requests and limits of the controller's container.}
    - {path: agones.extensions, type: object, title: Extensions, description: The service behind the webhooks and the allocation API.}
    - {path: agones.extensions.replicas, type: integer, title: Extensions replicas, description: Number of extensions pods.}
    - {path: agones.extensions.resources, type: object, title: Extensions resources, description: Requests and limits of the extensions container.}
    - {path: agones.allocator, type: object, title: Allocator, description: The service through which matchmakers outside the cluster allocate game servers.}
    - {path: agones.allocator.install, type: boolean, title: Install the allocator, description: Run the allocator and its Service.}
    - {path: agones.allocator.replicas, type: integer, title: Allocator replicas, description: Number of allocator pods.}
    - {path: agones.allocator.generateTLS, type: boolean, title: Generate allocator certificate, description: "If false, give tlsCert, tlsKey and clientCAs, or set disableSecretCreation."}
    - {path: agones.allocator.disableMTLS, type: boolean, title: Accept any client, description: "If true, the allocator asks for no client certificate."}
    - {path: agones.allocator.resources, type: object, title: Allocator resources, description: Requests and limits of the allocator's container.}
    - {path: agones.allocator.service, type: object, title: Allocator Service, description: How the allocator is exposed.}
    - {path: agones.allocator.service.serviceType, type: string, title: Allocator Service type, description: "LoadBalancer, NodePort or ClusterIP."}
    - {path: agones.allocator.service.loadBalancerIP, type: string, title: Allocator IP, description: Fixed address of the load balancer. The generated certificate is issued for it.}
    - {path: agones.ping, type: object, title: Ping, description: The service that lets game clients measure their latency to the cluster.}
    - {path: agones.ping.install, type: boolean, title: Install ping, description: Run the ping service and its two load balancers.}
    - {path: agones.ping.replicas, type: integer, title: Ping replicas, description: Number of ping pods.}
    - {path: allocationEndpoint, type: object, title: Allocation endpoint, description: Puts the allocator behind Google Cloud Endpoints.}
    - {path: allocationEndpoint.projectID, type: string, pattern: "^([a-z][-a-z0-9]*)?$", title: Google Cloud project, description: "The project_id given to Terraform. Setting it adds the proxy sidecar, and points the allocator's Service at it."}
    - {path: allocationEndpoint.image, type: string, title: Proxy image, description: Image of the Extensible Service Proxy.}

csv:
  displayName: Agones
  summary: Host, run and scale dedicated game servers on Kubernetes.
  description: |
    [Agones](https://agones.dev) runs fleets of dedicated game servers on Kubernetes and hands them out to matches.
    This operator installs and upgrades Agones from its upstream Helm chart. It is not made by the Agones project.

    ### Getting started

    Install the operator in `agones-system`, then create one `Agones` resource in that namespace. Its `spec` takes
    the [chart's values](https://agones.dev/site/docs/installation/install-agones/helm/). Resources in other
    namespaces are ignored.

    ### Upgrades

    Channel `stable` moves one minor version at a time; `stable-v1.60` and its like stay on one minor. Use manual
    approval, and wait for the resource's condition `Ready` between hops. Running game servers carry on, and get the
    new SDK sidecar when their Fleet next rolls.

    ### Removal

    Deleting the `Agones` resource removes Agones's services, and keeps your Fleets and GameServers. Delete it before
    you remove the operator.
  icon: agones/icon.svg
  categories: [Application Runtime]
  capabilities: Seamless Upgrades
  keywords: [agones, game servers, gaming, multiplayer]
  provider: agones-olm
  repository: https://github.com/agones-operator/agones-olm
  license: Apache-2.0
  # Whom users can write to, each as {name: NAME, email: ADDRESS}. A published bundle keeps them for good.
  maintainers: []
  links:
    - {name: Agones documentation, url: https://agones.dev/site/docs/}
    - {name: Agones source, url: https://github.com/agones-dev/agones}
  owned:
    - kind: Fleet
      displayName: Fleet
      description: A pool of identical game servers, kept warm for allocation.
      resources: [{kind: GameServerSet, version: v1}, {kind: GameServer, version: v1}]
      spec:
        - &replicas {path: replicas, title: Replicas, description: How many game servers to keep.}
        - &scheduling {path: scheduling, title: Scheduling, description: Packed fills few nodes; Distributed spreads over many.}
        - &template {path: template, title: Game server template, description: What each game server looks like.}
        - {path: strategy, title: Update strategy, description: How servers are replaced when the template changes.}
      status: &counts
        - {path: replicas, title: Current, description: Game servers that exist.}
        - {path: readyReplicas, title: Ready, description: Game servers that can be allocated.}
        - {path: allocatedReplicas, title: Allocated, description: Game servers in use.}
      example: &pool
        replicas: 2
        template:
          spec: &server
            ports: [{name: game, containerPort: 7654}]
            template:
              spec:
                containers:
                  - {name: game, image: us-docker.pkg.dev/agones-images/examples/simple-game-server:0.43}
    - kind: GameServerSet
      displayName: Game Server Set
      description: One revision of a Fleet. Agones creates these itself.
      resources: [{kind: GameServer, version: v1}]
      spec: [*replicas, *scheduling, *template]
      status: *counts
      example: *pool
    - kind: GameServer
      displayName: Game Server
      description: One dedicated game server, with its pod and host ports.
      resources: [{kind: Pod, version: v1}]
      spec:
        - {path: ports, title: Ports, description: Ports that players connect to.}
        - {path: template, title: Pod template, description: The pod that runs the game.}
        - {path: health, title: Health checks, description: When Agones gives up on a silent server.}
        - *scheduling
      status:
        - {path: state, title: State, description: "Where the server is in its life, such as Ready or Allocated."}
        - {path: address, title: Address, description: The address that players connect to.}
        - {path: nodeName, title: Node, description: The node that runs the server.}
      example: *server
    - kind: FleetAutoscaler
      displayName: Fleet Autoscaler
      description: Grows and shrinks a Fleet with demand.
      resources: [{kind: Fleet, version: v1}]
      spec:
        - {path: fleetName, title: Fleet, description: The Fleet to scale.}
        - {path: policy, title: Policy, description: How the size is chosen.}
      status:
        - {path: currentReplicas, title: Current, description: The Fleet's size now.}
        - {path: desiredReplicas, title: Desired, description: The size that the policy asks for.}
      example:
        fleetName: example
        policy: {type: Buffer, buffer: {bufferSize: 2, minReplicas: 2, maxReplicas: 20}}
    - kind: GameServerAllocationPolicy
      displayName: Game Server Allocation Policy
      description: Sends a share of allocations to another cluster.
      resources: [{kind: Secret, version: v1}]
      spec:
        - {path: priority, title: Priority, description: Clusters with a lower number are tried first.}
        - {path: weight, title: Weight, description: Share of allocations among clusters of equal priority.}
        - {path: connectionInfo, title: Connection, description: How to reach the other cluster's allocator.}
      example:
        priority: 1
        weight: 100
        connectionInfo: {clusterName: europe, namespace: default, allocationEndpoints: [allocator.example.com], secretName: allocator-client.default}
