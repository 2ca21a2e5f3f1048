{{- with .ByDigest -}}
# For OpenShift 4.13 and later.
apiVersion: config.openshift.io/v1
kind: ImageDigestMirrorSet
metadata:
  name: {{$.Package}}
spec:
  imageDigestMirrors:
{{- range .}}
    - source: {{quote .Source}}
      mirrors: [{{quote .Mirror}}]
{{- end}}
{{end -}}
