# For OLM v1 outside OpenShift, whose pods do not see the nodes' files. Apply it, and then patch.yaml.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{.Name}}
  namespace: olmv1-system
data:
{{- range .Files}}
  {{.Key}}: {{quote .Text}}
{{- end}}
