{{- with .ByTag -}}
# For OpenShift 4.13 and later.
apiVersion: config.openshift.io/v1
kind: ImageTagMirrorSet
metadata:
  name: {{$.Package}}
spec:
  imageTagMirrors:
{{- range .}}
    - source: {{quote .Source}}
      mirrors: [{{quote .Mirror}}]
{{- end}}
{{end -}}
