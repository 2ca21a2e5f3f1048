apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: kettle.v1.0.0
  labels: {tier: kitchen}
  annotations:
    alm-examples: '[{"apiVersion": "kettle.example.com/v1", "kind": "Kettle", "metadata": {"name": "small"}, "spec": {}}]'
    capabilities: Basic Install
spec:
  displayName: Kettle
  version: 1.0.0
  provider: {name: Example}
  icon:
  - {mediatype: image/svg+xml, base64data: PHN2Zy8+}
  installModes:
  - {type: OwnNamespace, supported: true}
  - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
    - name: kettles.kettle.example.com
      kind: Kettle
      version: v1
      description: A kettle.
      resources: [{kind: Pod, version: v1, name: pod}]
  install:
    strategy: deployment
    spec:
      permissions:
      - serviceAccountName: manager
        rules:
        - {apiGroups: [kettle.example.com], resources: [kettles], verbs: [get]}
      deployments:
      - name: manager
        label: {tier: kitchen}
        spec:
          selector:
            matchLabels: {app: manager}
          template:
            metadata:
              labels: {app: manager}
            spec:
              serviceAccountName: manager
              containers:
              - {name: manager, image: example.com/manager:v1}
