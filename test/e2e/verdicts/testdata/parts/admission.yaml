kind: ClusterServiceVersion
spec:
  webhookdefinitions:
  - type: ValidatingAdmissionWebhook
    generateName: check.kettle.example.com
    deploymentName: manager
    containerPort: 443
    targetPort: 9443
    webhookPath: /check
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
    rules:
    - {apiGroups: [kettle.example.com], apiVersions: [v1], operations: [CREATE], resources: [kettles], scope: Namespaced}
  - type: MutatingAdmissionWebhook
    generateName: fill.kettle.example.com
    deploymentName: manager
    containerPort: 443
    targetPort: 9443
    matchPolicy: Exact
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1, v1beta1]
    objectSelector:
      matchLabels: {fill: please}
    rules:
    - {apiGroups: [kettle.example.com], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [kettles, kettles/status]}
