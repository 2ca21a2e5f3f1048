kind: ClusterServiceVersion
spec:
  installModes:
  - {type: OwnNamespace, supported: false}
  - {type: AllNamespaces, supported: true}
  webhookdefinitions:
  - type: ConversionWebhook
    generateName: convert.kettle.example.com
    deploymentName: manager
    containerPort: 443
    webhookPath: /convert
    sideEffects: None
    admissionReviewVersions: [v1]
    conversionCRDs: [kettles.kettle.example.com]
