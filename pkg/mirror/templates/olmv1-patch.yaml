# For "kubectl patch --patch-file", on both Deployments of OLM v1. It mounts configmap.yaml.
spec:
  template:
    metadata:
      annotations:
        # This restarts the pods when the files change.
        agones-olm/{{.Name}}: {{quote .Digest}}
    spec:
      volumes:
        - name: {{.Name}}
          configMap: {name: {{.Name}}}
      containers:
        - name: manager
          volumeMounts:
{{- range .Files}}
            - {name: {{$.Name}}, subPath: {{.Key}}, mountPath: {{.Path}}, readOnly: true}
{{- end}}
