kind: ClusterServiceVersion
spec:
  minKubeVersion: 1.28.0
  nativeAPIs:
  - {group: apps, version: v1, kind: Deployment}
  install:
    spec:
      clusterPermissions:
      - serviceAccountName: manager
        rules:
        - {apiGroups: [""], resources: [nodes], resourceNames: [one], verbs: [get]}
        - {nonResourceURLs: [/metrics], verbs: [get]}
