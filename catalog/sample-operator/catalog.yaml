---
defaultChannel: stable
description: A made-up lobby service, for trying agones-olm.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMyYTlkOGYiLz48Y2lyY2xlIGN4PSIzMiIgY3k9IjMyIiByPSIxNCIgZmlsbD0iI2YxZmFlZSIvPjwvc3ZnPgo=
  mediatype: image/svg+xml
name: sample-operator
schema: olm.package
---
entries:
- name: sample-operator.v1.0.0
- name: sample-operator.v1.1.0
  replaces: sample-operator.v1.0.0
  skipRange: '>=1.0.0 <1.1.0'
- name: sample-operator.v1.1.1
  replaces: sample-operator.v1.1.0
  skipRange: '>=1.0.0 <1.1.1'
- name: sample-operator.v1.2.0
  replaces: sample-operator.v1.1.1
  skipRange: '>=1.1.0 <1.2.0'
name: stable
package: sample-operator
schema: olm.channel
---
entries:
- name: sample-operator.v1.0.0
name: stable-v1.0
package: sample-operator
schema: olm.channel
---
entries:
- name: sample-operator.v1.1.0
  skipRange: '>=1.0.0 <1.1.0'
- name: sample-operator.v1.1.1
  replaces: sample-operator.v1.1.0
  skipRange: '>=1.0.0 <1.1.1'
name: stable-v1.1
package: sample-operator
schema: olm.channel
---
entries:
- name: sample-operator.v1.2.0
  skipRange: '>=1.1.0 <1.2.0'
name: stable-v1.2
package: sample-operator
schema: olm.channel
---
image: registry.example.com/sample/sample-operator:v1.0.0
name: sample-operator.v1.0.0
package: sample-operator
properties:
- type: olm.gvk
  value:
    group: charts.example.com
    kind: Sample
    version: v1alpha1
- type: olm.gvk
  value:
    group: games.example.com
    kind: Lobby
    version: v1
- type: olm.package
  value:
    packageName: sample-operator
    version: 1.0.0
- type: olm.csv.metadata
  value:
    annotations:
      agones-olm/operator-generation: "2"
      alm-examples: |-
        [
          {
            "apiVersion": "charts.example.com/v1alpha1",
            "kind": "Sample",
            "metadata": {
              "name": "sample",
              "namespace": "sample-system"
            },
            "spec": {
              "replicas": 2
            }
          },
          {
            "apiVersion": "games.example.com/v1",
            "kind": "Lobby",
            "metadata": {
              "name": "example"
            },
            "spec": {
              "players": 8
            }
          }
        ]
      capabilities: Seamless Upgrades
      categories: Application Runtime
      containerImage: registry.example.com/sample/sample:v1.0.0
      createdAt: "2026-01-15T12:00:00Z"
      description: A made-up lobby service, for trying agones-olm.
      features.operators.openshift.io/cnf: "false"
      features.operators.openshift.io/cni: "false"
      features.operators.openshift.io/csi: "false"
      features.operators.openshift.io/disconnected: "false"
      features.operators.openshift.io/fips-compliant: "false"
      features.operators.openshift.io/proxy-aware: "false"
      features.operators.openshift.io/tls-profiles: "false"
      features.operators.openshift.io/token-auth-aws: "false"
      features.operators.openshift.io/token-auth-azure: "false"
      features.operators.openshift.io/token-auth-gcp: "false"
      operatorframework.io/initialization-resource: '{"apiVersion":"charts.example.com/v1alpha1","kind":"Sample","metadata":{"name":"sample","namespace":"sample-system"},"spec":{"replicas":2}}'
      operatorframework.io/suggested-namespace: sample-system
      repository: https://github.com/agones-operator/agones-olm
      support: agones-olm
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: An installation of the sample lobby service. The spec holds the
          chart's values.
        displayName: Sample
        kind: Sample
        name: samples.charts.example.com
        resources:
        - kind: Deployment
          name: ""
          version: v1
        - kind: Secret
          name: ""
          version: v1
        - kind: ServiceAccount
          name: ""
          version: v1
        specDescriptors:
        - description: Number of server pods.
          displayName: Replicas
          path: replicas
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: How the server exports metrics.
          displayName: Metrics
          path: metrics
        - description: Create a Service for the metrics.
          displayName: Export metrics
          path: metrics.enabled
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Settings that the operator adds to the chart.
          displayName: Operator
          path: operator
        - description: Any text, such as a date. One that has not been here before
            reissues every generated certificate, and the pods roll.
          displayName: Rotate certificates
          path: operator.rotateCertificates
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:text
        statusDescriptors:
        - description: State of the Helm release.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The version of the chart that is deployed.
          displayName: Version
          path: version
        version: v1alpha1
      - description: A room in which players wait for a match.
        displayName: Lobby
        kind: Lobby
        name: lobbies.games.example.com
        resources:
        - kind: Pod
          name: ""
          version: v1
        specDescriptors:
        - description: How many players make a match.
          displayName: Players
          path: players
        statusDescriptors:
        - description: Players in the room now.
          displayName: Waiting
          path: waiting
        version: v1
    description: |
      This operator installs a made-up lobby service. Its images do not exist: it is here to show what agones-olm makes.
    displayName: Sample
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: false
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - sample
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    links:
    - name: Source
      url: https://github.com/agones-operator/agones-olm
    minKubeVersion: 1.30.0
    provider:
      name: agones-olm
relatedImages:
- image: registry.example.com/sample/lobby-server:1.0.0
  name: lobby-server
- image: registry.example.com/sample/lobby-sidecar:1.0.0
  name: lobby-sidecar
- image: registry.example.com/sample/sample-operator:v1.0.0
  name: ""
- image: registry.example.com/sample/sample:v1.0.0
  name: sample-operator
- image: registry.example.com/tools/kubectl:1.34
  name: kubectl
schema: olm.bundle
---
image: registry.example.com/sample/sample-operator:v1.1.0
name: sample-operator.v1.1.0
package: sample-operator
properties:
- type: olm.gvk
  value:
    group: charts.example.com
    kind: Sample
    version: v1alpha1
- type: olm.gvk
  value:
    group: games.example.com
    kind: Lobby
    version: v1
- type: olm.package
  value:
    packageName: sample-operator
    version: 1.1.0
- type: olm.csv.metadata
  value:
    annotations:
      agones-olm/operator-generation: "2"
      alm-examples: |-
        [
          {
            "apiVersion": "charts.example.com/v1alpha1",
            "kind": "Sample",
            "metadata": {
              "name": "sample",
              "namespace": "sample-system"
            },
            "spec": {
              "replicas": 2
            }
          },
          {
            "apiVersion": "games.example.com/v1",
            "kind": "Lobby",
            "metadata": {
              "name": "example"
            },
            "spec": {
              "players": 8
            }
          }
        ]
      capabilities: Seamless Upgrades
      categories: Application Runtime
      containerImage: registry.example.com/sample/sample:v1.1.0
      createdAt: "2026-01-15T12:00:00Z"
      description: A made-up lobby service, for trying agones-olm.
      features.operators.openshift.io/cnf: "false"
      features.operators.openshift.io/cni: "false"
      features.operators.openshift.io/csi: "false"
      features.operators.openshift.io/disconnected: "false"
      features.operators.openshift.io/fips-compliant: "false"
      features.operators.openshift.io/proxy-aware: "false"
      features.operators.openshift.io/tls-profiles: "false"
      features.operators.openshift.io/token-auth-aws: "false"
      features.operators.openshift.io/token-auth-azure: "false"
      features.operators.openshift.io/token-auth-gcp: "false"
      operatorframework.io/initialization-resource: '{"apiVersion":"charts.example.com/v1alpha1","kind":"Sample","metadata":{"name":"sample","namespace":"sample-system"},"spec":{"replicas":2}}'
      operatorframework.io/suggested-namespace: sample-system
      repository: https://github.com/agones-operator/agones-olm
      support: agones-olm
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: An installation of the sample lobby service. The spec holds the
          chart's values.
        displayName: Sample
        kind: Sample
        name: samples.charts.example.com
        resources:
        - kind: Deployment
          name: ""
          version: v1
        - kind: Secret
          name: ""
          version: v1
        - kind: Service
          name: ""
          version: v1
        - kind: ServiceAccount
          name: ""
          version: v1
        specDescriptors:
        - description: Number of server pods.
          displayName: Replicas
          path: replicas
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: How the server exports metrics.
          displayName: Metrics
          path: metrics
        - description: Create a Service for the metrics.
          displayName: Export metrics
          path: metrics.enabled
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Settings that the operator adds to the chart.
          displayName: Operator
          path: operator
        - description: Any text, such as a date. One that has not been here before
            reissues every generated certificate, and the pods roll.
          displayName: Rotate certificates
          path: operator.rotateCertificates
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:text
        statusDescriptors:
        - description: State of the Helm release.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The version of the chart that is deployed.
          displayName: Version
          path: version
        version: v1alpha1
      - description: A room in which players wait for a match.
        displayName: Lobby
        kind: Lobby
        name: lobbies.games.example.com
        resources:
        - kind: Pod
          name: ""
          version: v1
        specDescriptors:
        - description: How many players make a match.
          displayName: Players
          path: players
        statusDescriptors:
        - description: Players in the room now.
          displayName: Waiting
          path: waiting
        version: v1
    description: |
      This operator installs a made-up lobby service. Its images do not exist: it is here to show what agones-olm makes.
    displayName: Sample
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: false
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - sample
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    links:
    - name: Source
      url: https://github.com/agones-operator/agones-olm
    minKubeVersion: 1.30.0
    provider:
      name: agones-olm
relatedImages:
- image: registry.example.com/sample/lobby-server:1.1.0
  name: lobby-server
- image: registry.example.com/sample/lobby-sidecar:1.1.0
  name: lobby-sidecar
- image: registry.example.com/sample/sample-operator:v1.1.0
  name: ""
- image: registry.example.com/sample/sample:v1.1.0
  name: sample-operator
- image: registry.example.com/tools/kubectl:1.34
  name: kubectl
schema: olm.bundle
---
image: registry.example.com/sample/sample-operator:v1.1.1
name: sample-operator.v1.1.1
package: sample-operator
properties:
- type: olm.gvk
  value:
    group: charts.example.com
    kind: Sample
    version: v1alpha1
- type: olm.gvk
  value:
    group: games.example.com
    kind: Lobby
    version: v1
- type: olm.package
  value:
    packageName: sample-operator
    version: 1.1.1
- type: olm.csv.metadata
  value:
    annotations:
      agones-olm/operator-generation: "2"
      alm-examples: |-
        [
          {
            "apiVersion": "charts.example.com/v1alpha1",
            "kind": "Sample",
            "metadata": {
              "name": "sample",
              "namespace": "sample-system"
            },
            "spec": {
              "replicas": 2
            }
          },
          {
            "apiVersion": "games.example.com/v1",
            "kind": "Lobby",
            "metadata": {
              "name": "example"
            },
            "spec": {
              "players": 8
            }
          }
        ]
      capabilities: Seamless Upgrades
      categories: Application Runtime
      containerImage: registry.example.com/sample/sample:v1.1.1
      createdAt: "2026-01-15T12:00:00Z"
      description: A made-up lobby service, for trying agones-olm.
      features.operators.openshift.io/cnf: "false"
      features.operators.openshift.io/cni: "false"
      features.operators.openshift.io/csi: "false"
      features.operators.openshift.io/disconnected: "false"
      features.operators.openshift.io/fips-compliant: "false"
      features.operators.openshift.io/proxy-aware: "false"
      features.operators.openshift.io/tls-profiles: "false"
      features.operators.openshift.io/token-auth-aws: "false"
      features.operators.openshift.io/token-auth-azure: "false"
      features.operators.openshift.io/token-auth-gcp: "false"
      operatorframework.io/initialization-resource: '{"apiVersion":"charts.example.com/v1alpha1","kind":"Sample","metadata":{"name":"sample","namespace":"sample-system"},"spec":{"replicas":2}}'
      operatorframework.io/suggested-namespace: sample-system
      repository: https://github.com/agones-operator/agones-olm
      support: agones-olm
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: An installation of the sample lobby service. The spec holds the
          chart's values.
        displayName: Sample
        kind: Sample
        name: samples.charts.example.com
        resources:
        - kind: Deployment
          name: ""
          version: v1
        - kind: Secret
          name: ""
          version: v1
        - kind: Service
          name: ""
          version: v1
        - kind: ServiceAccount
          name: ""
          version: v1
        specDescriptors:
        - description: Number of server pods.
          displayName: Replicas
          path: replicas
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: How the server exports metrics.
          displayName: Metrics
          path: metrics
        - description: Create a Service for the metrics.
          displayName: Export metrics
          path: metrics.enabled
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Settings that the operator adds to the chart.
          displayName: Operator
          path: operator
        - description: Any text, such as a date. One that has not been here before
            reissues every generated certificate, and the pods roll.
          displayName: Rotate certificates
          path: operator.rotateCertificates
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:text
        statusDescriptors:
        - description: State of the Helm release.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The version of the chart that is deployed.
          displayName: Version
          path: version
        version: v1alpha1
      - description: A room in which players wait for a match.
        displayName: Lobby
        kind: Lobby
        name: lobbies.games.example.com
        resources:
        - kind: Pod
          name: ""
          version: v1
        specDescriptors:
        - description: How many players make a match.
          displayName: Players
          path: players
        statusDescriptors:
        - description: Players in the room now.
          displayName: Waiting
          path: waiting
        version: v1
    description: |
      This operator installs a made-up lobby service. Its images do not exist: it is here to show what agones-olm makes.
    displayName: Sample
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: false
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - sample
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    links:
    - name: Source
      url: https://github.com/agones-operator/agones-olm
    minKubeVersion: 1.30.0
    provider:
      name: agones-olm
relatedImages:
- image: registry.example.com/sample/lobby-server:1.1.1
  name: lobby-server
- image: registry.example.com/sample/lobby-sidecar:1.1.1
  name: lobby-sidecar
- image: registry.example.com/sample/sample-operator:v1.1.1
  name: ""
- image: registry.example.com/sample/sample:v1.1.1
  name: sample-operator
- image: registry.example.com/tools/kubectl:1.34
  name: kubectl
schema: olm.bundle
---
image: registry.example.com/sample/sample-operator:v1.2.0
name: sample-operator.v1.2.0
package: sample-operator
properties:
- type: olm.gvk
  value:
    group: charts.example.com
    kind: Sample
    version: v1alpha1
- type: olm.gvk
  value:
    group: games.example.com
    kind: Lobby
    version: v1
- type: olm.package
  value:
    packageName: sample-operator
    version: 1.2.0
- type: olm.csv.metadata
  value:
    annotations:
      agones-olm/operator-generation: "2"
      alm-examples: |-
        [
          {
            "apiVersion": "charts.example.com/v1alpha1",
            "kind": "Sample",
            "metadata": {
              "name": "sample",
              "namespace": "sample-system"
            },
            "spec": {
              "replicas": 2
            }
          },
          {
            "apiVersion": "games.example.com/v1",
            "kind": "Lobby",
            "metadata": {
              "name": "example"
            },
            "spec": {
              "players": 8
            }
          }
        ]
      capabilities: Seamless Upgrades
      categories: Application Runtime
      containerImage: registry.example.com/sample/sample:v1.2.0
      createdAt: "2026-01-15T12:00:00Z"
      description: A made-up lobby service, for trying agones-olm.
      features.operators.openshift.io/cnf: "false"
      features.operators.openshift.io/cni: "false"
      features.operators.openshift.io/csi: "false"
      features.operators.openshift.io/disconnected: "false"
      features.operators.openshift.io/fips-compliant: "false"
      features.operators.openshift.io/proxy-aware: "false"
      features.operators.openshift.io/tls-profiles: "false"
      features.operators.openshift.io/token-auth-aws: "false"
      features.operators.openshift.io/token-auth-azure: "false"
      features.operators.openshift.io/token-auth-gcp: "false"
      operatorframework.io/initialization-resource: '{"apiVersion":"charts.example.com/v1alpha1","kind":"Sample","metadata":{"name":"sample","namespace":"sample-system"},"spec":{"replicas":2}}'
      operatorframework.io/suggested-namespace: sample-system
      repository: https://github.com/agones-operator/agones-olm
      support: agones-olm
    apiServiceDefinitions: {}
    crdDescriptions:
      owned:
      - description: An installation of the sample lobby service. The spec holds the
          chart's values.
        displayName: Sample
        kind: Sample
        name: samples.charts.example.com
        resources:
        - kind: Deployment
          name: ""
          version: v1
        - kind: PodDisruptionBudget
          name: ""
          version: v1
        - kind: Secret
          name: ""
          version: v1
        - kind: Service
          name: ""
          version: v1
        - kind: ServiceAccount
          name: ""
          version: v1
        specDescriptors:
        - description: Number of server pods.
          displayName: Replicas
          path: replicas
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:number
        - description: How the server exports metrics.
          displayName: Metrics
          path: metrics
        - description: Create a Service for the metrics.
          displayName: Export metrics
          path: metrics.enabled
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: Settings that the operator adds to the chart.
          displayName: Operator
          path: operator
        - description: Any text, such as a date. One that has not been here before
            reissues every generated certificate, and the pods roll.
          displayName: Rotate certificates
          path: operator.rotateCertificates
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:text
        statusDescriptors:
        - description: State of the Helm release.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The version of the chart that is deployed.
          displayName: Version
          path: version
        version: v1alpha1
      - description: A room in which players wait for a match.
        displayName: Lobby
        kind: Lobby
        name: lobbies.games.example.com
        resources:
        - kind: Pod
          name: ""
          version: v1
        specDescriptors:
        - description: How many players make a match.
          displayName: Players
          path: players
        - description: Game modes on offer.
          displayName: Modes
          path: modes
        statusDescriptors:
        - description: Players in the room now.
          displayName: Waiting
          path: waiting
        version: v1
    description: |
      This operator installs a made-up lobby service. Its images do not exist: it is here to show what agones-olm makes.
    displayName: Sample
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: false
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - sample
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    links:
    - name: Source
      url: https://github.com/agones-operator/agones-olm
    minKubeVersion: 1.32.0
    provider:
      name: agones-olm
relatedImages:
- image: registry.example.com/sample/lobby-server:1.2.0
  name: lobby-server
- image: registry.example.com/sample/lobby-sidecar:1.2.0
  name: lobby-sidecar
- image: registry.example.com/sample/sample-operator:v1.2.0
  name: ""
- image: registry.example.com/sample/sample:v1.2.0
  name: sample-operator
- image: registry.example.com/tools/kubectl:1.34
  name: kubectl
schema: olm.bundle
