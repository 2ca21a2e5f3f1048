apiVersion: v1
kind: ConfigMap
metadata: {name: crd-files}
data:
  {{- (.Files.Glob "crds/*").AsConfig | nindent 2 }}
