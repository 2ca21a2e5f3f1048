apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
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
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  name: sample-operator.v1.0.0
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions:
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
      - description: Any text, such as a date. One that has not been here before reissues
          every generated certificate, and the pods roll.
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
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMyYTlkOGYiLz48Y2lyY2xlIGN4PSIzMiIgY3k9IjMyIiByPSIxNCIgZmlsbD0iI2YxZmFlZSIvPjwvc3ZnPgo=
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - ""
          resources:
          - configmaps
          verbs:
          - delete
          - get
        - apiGroups:
          - ""
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - list
        - apiGroups:
          - ""
          resources:
          - secrets
          - serviceaccounts
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - ""
          resources:
          - services
          verbs:
          - get
        - apiGroups:
          - admissionregistration.k8s.io
          resourceNames:
          - sample-operator
          resources:
          - validatingadmissionpolicies
          - validatingadmissionpolicybindings
          verbs:
          - create
          - delete
          - get
          - patch
        - apiGroups:
          - apps
          resources:
          - deployments
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - authentication.k8s.io
          resources:
          - tokenreviews
          verbs:
          - create
        - apiGroups:
          - authorization.k8s.io
          resources:
          - subjectaccessreviews
          verbs:
          - create
        - apiGroups:
          - autoscaling
          resources:
          - horizontalpodautoscalers
          verbs:
          - list
        - apiGroups:
          - batch
          resources:
          - jobs
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - charts.example.com
          resources:
          - samples
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - charts.example.com
          resources:
          - samples/status
          verbs:
          - get
          - patch
          - update
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - games.example.com
          resources:
          - lobbies
          verbs:
          - delete
          - get
          - list
          - update
          - watch
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - clusterrolebindings
          - clusterroles
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - rbac.authorization.k8s.io
          resourceNames:
          - system:auth-delegator
          resources:
          - clusterroles
          verbs:
          - bind
        serviceAccountName: sample-operator
      deployments:
      - label:
          app.kubernetes.io/name: sample-operator
        name: sample-operator
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: sample-operator
          strategy:
            type: Recreate
          template:
            metadata:
              labels:
                app.kubernetes.io/name: sample-operator
            spec:
              containers:
              - args:
                - --leader-elect
                - --leader-election-id=sample-operator
                - --max-concurrent-reconciles=1
                - --metrics-bind-address=:8443
                - --metrics-secure
                - --metrics-require-rbac
                - --health-probe-bind-address=:8081
                env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                image: registry.example.com/sample/sample:v1.0.0
                livenessProbe:
                  httpGet:
                    path: /healthz
                    port: health
                  initialDelaySeconds: 5
                  periodSeconds: 20
                  timeoutSeconds: 5
                name: manager
                ports:
                - containerPort: 8443
                  name: metrics
                  protocol: TCP
                - containerPort: 8081
                  name: health
                  protocol: TCP
                readinessProbe:
                  httpGet:
                    path: /readyz
                    port: health
                  initialDelaySeconds: 5
                  periodSeconds: 10
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 256Mi
                  requests:
                    cpu: 50m
                    memory: 128Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  readOnlyRootFilesystem: true
                terminationMessagePolicy: FallbackToLogsOnError
              nodeSelector:
                kubernetes.io/os: linux
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: sample-operator
      permissions:
      - rules:
        - apiGroups:
          - coordination.k8s.io
          resources:
          - leases
          verbs:
          - create
          - get
          - update
        - apiGroups:
          - operators.coreos.com
          resources:
          - clusterserviceversions
          verbs:
          - list
        serviceAccountName: sample-operator
    strategy: deployment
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
  links:
  - name: Source
    url: https://github.com/agones-operator/agones-olm
  minKubeVersion: 1.30.0
  provider:
    name: agones-olm
  relatedImages:
  - image: registry.example.com/sample/sample:v1.0.0
    name: sample-operator
  - image: registry.example.com/sample/lobby-server:1.0.0
    name: lobby-server
  - image: registry.example.com/sample/lobby-sidecar:1.0.0
    name: lobby-sidecar
  - image: registry.example.com/tools/kubectl:1.34
    name: kubectl
  version: 1.0.0
