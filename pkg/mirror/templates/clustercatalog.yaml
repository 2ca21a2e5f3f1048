# For OLM v1.
apiVersion: olm.operatorframework.io/v1
kind: ClusterCatalog
metadata:
  name: {{.Package}}
spec:
  source:
    type: Image
    image:
      ref: {{quote .Catalog}}
      pollIntervalMinutes: 15
