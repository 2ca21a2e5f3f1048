# For OLM v0. Apply it in OLM's own namespace (olm, or openshift-marketplace), or in the operator's.
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: {{.Source}}
spec:
  sourceType: grpc
  image: {{quote .Catalog}}
  updateStrategy:
    registryPoll:
      interval: 15m
  grpcPodConfig:
    securityContextConfig: restricted
{{- if not .Serves}}
    extractContent:
      catalogDir: /configs
{{- end}}
