apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: widgets.v1.2.0
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "example.com/v1",
          "kind": "Widget",
          "metadata": {"name": "small"},
          "spec": {"size": 3}
        }
      ]
    capabilities: Basic Install
    categories: Application Runtime
    containerImage: example.com/widgets/operator:v1.2.0
    createdAt: "2026-01-01T00:00:00Z"
    description: Makes widgets to order.
    repository: https://example.com/widgets
    support: Example
    features.operators.openshift.io/disconnected: "false"
    features.operators.openshift.io/fips-compliant: "false"
    features.operators.openshift.io/proxy-aware: "false"
    features.operators.openshift.io/tls-profiles: "false"
    features.operators.openshift.io/token-auth-aws: "false"
    features.operators.openshift.io/token-auth-azure: "false"
    features.operators.openshift.io/token-auth-gcp: "false"
spec:
  displayName: Widgets
  description: An operator that passes every rule, so that tests can break one at a time.
  version: 1.2.0
  minKubeVersion: 1.30.0
  keywords: [widgets]
  provider:
    name: Example
  maintainers:
  - name: Example
    email: widgets@example.com
  links:
  - name: Source
    url: https://example.com/widgets
  icon:
  - {mediatype: image/svg+xml, base64data: PHN2Zy8+}
  installModes:
  - {type: OwnNamespace, supported: true}
  - {type: AllNamespaces, supported: true}
  relatedImages:
  - name: widget
    image: example.com/widgets/widget:v1.2.0
  customresourcedefinitions:
    owned:
    - name: widgets.example.com
      kind: Widget
      version: v1
      description: One widget.
      resources: [{kind: Pod, version: v1, name: ""}]
      specDescriptors:
      - path: size
      - path: ports[0].number
      - path: extra.anything.at.all
      statusDescriptors: [{path: phase}]
  install:
    strategy: deployment
    spec:
      permissions:
      - serviceAccountName: operator
        rules:
        - {apiGroups: [example.com], resources: [widgets], verbs: [get, list, watch]}
      deployments:
      - name: widgets-operator
        spec:
          selector:
            matchLabels: {app: widgets}
          template:
            metadata:
              labels: {app: widgets}
            spec:
              serviceAccountName: operator
              containers:
              - name: manager
                image: example.com/widgets/operator:v1.2.0
                resources:
                  requests: {cpu: 10m, memory: 64Mi}
