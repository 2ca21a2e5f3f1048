apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: samples.charts.example.com
spec:
  group: charts.example.com
  names:
    kind: Sample
    listKind: SampleList
    plural: samples
    singular: sample
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Initialized")].status
      name: Watched
      type: string
    - jsonPath: .status.conditions[?(@.type=="Deployed")].status
      name: Deployed
      type: string
    - jsonPath: .status.conditions[?(@.type=="ReleaseFailed")].reason
      name: Failed
      type: string
    - jsonPath: .status.conditions[?(@.type=="Irreconcilable")].reason
      name: Stuck
      type: string
    - jsonPath: .status.conditions[?(@.type=="Deployed")].message
      name: Release
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An installation of the sample lobby service. The spec holds the
          chart's values.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: Values of the Helm chart. Those that are not described here
              work too.
            properties:
              metrics:
                description: How the server exports metrics.
                nullable: true
                properties:
                  enabled:
                    description: Create a Service for the metrics.
                    nullable: true
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
              operator:
                description: Settings that the operator adds to the chart.
                nullable: true
                properties:
                  patches:
                    description: Changes to the chart's objects, as in Kustomize.
                    items:
                      properties:
                        patch:
                          description: A strategic merge patch, or a list of JSON
                            patch operations.
                          type: string
                        target:
                          description: The objects to patch. All but the selectors
                            are regular expressions.
                          properties:
                            annotationSelector:
                              type: string
                            group:
                              type: string
                            kind:
                              type: string
                            labelSelector:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                            version:
                              type: string
                          type: object
                      required:
                      - patch
                      type: object
                    type: array
                  rotateCertificates:
                    description: Any text, such as a date. One that has not been here
                      before reissues every generated certificate, and the pods roll.
                    nullable: true
                    type: string
                  rotationGrace:
                    description: How long clients from before a rotation go on working.
                      The default is 168h. For a leaked key, 0s ends it at once.
                    nullable: true
                    pattern: ^([0-9]+[hms])*$
                    type: string
                  suspend:
                    description: Stop all writes, such as during an incident. The
                      status then lists the drift.
                    type: boolean
                  valuesFrom:
                    description: Secrets and ConfigMaps that hold more values.
                    items:
                      properties:
                        kind:
                          description: Secret or ConfigMap.
                          enum:
                          - Secret
                          - ConfigMap
                          type: string
                        name:
                          description: Its name, in this namespace.
                          type: string
                        optional:
                          description: Go on if the object or the key is missing.
                          type: boolean
                        targetPath:
                          description: With this, the key holds one value, which goes
                            to that path.
                          type: string
                        valuesKey:
                          description: 'The key that holds the values. Default: values.yaml.'
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              replicas:
                description: Number of server pods.
                nullable: true
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            default:
              conditions:
              - message: 'No operator has picked this resource up. By default the
                  operator watches only its own namespace: create the resource there,
                  and check that the operator is running.'
                reason: NotWatched
                status: "False"
                type: Initialized
              - message: No operator has picked this resource up.
                reason: NotWatched
                status: Unknown
                type: Ready
            description: State of the Helm release.
            properties:
              conditions:
                description: What the operator last saw.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      description: 'For Deployed: the chart''s version, a digest of
                        the values, and whether a delete hook is armed.'
                      type: string
                    observedGeneration:
                      description: The generation of the spec that the condition is
                        about.
                      format: int64
                      type: integer
                    reason:
                      description: The cause, in one word.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: Such as Ready, Reconciling, Stalled or Deployed.
                      type: string
                  type: object
                type: array
              deployedRelease:
                description: The Helm release.
                properties:
                  name:
                    description: Its name.
                    type: string
                type: object
              drift:
                description: What others have changed and the operator has not undone.
                items:
                  type: string
                type: array
              grants:
                description: On OpenShift, the objects that an administrator has yet
                  to apply. The condition GrantsMissing says how.
                type: string
              inventory:
                description: The objects that go when this resource is deleted.
                items:
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                  type: object
                type: array
              observedGeneration:
                description: The generation of the spec that Ready is about.
                format: int64
                type: integer
              version:
                description: 'The version that is deployed: the chart''s, unless the
                  spec sets the images'' tag.'
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
