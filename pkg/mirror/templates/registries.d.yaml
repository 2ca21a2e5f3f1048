{{- with .Scopes -}}
# Put it in /etc/containers/registries.d on each node, so that signatures are looked for beside the images.
docker:
{{- range .}}
{{- range .Repositories}}
  {{quote .}}:
    use-sigstore-attachments: true
{{- end}}
{{- end}}
{{end -}}
