{{- include "olm.run" . }}
{{- range $name, $text := .olm.rendered }}
---
# Template: {{ $name }}
{{ $text }}
{{- end }}
---
# Template: release.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-operator-state
  namespace: {{ .Release.Namespace }}
# The runtime upgrades only when the manifest changes, and it leaves hooks out of that comparison.
data:
  chartVersion: {{ quote .Chart.Version }}
  values: {{ quote .olm.valuesDigest }}
  hooks: {{ join "" .olm.hooks | sha256sum | trunc 16 | quote }}
{{- with .olm.keep }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $.olm.keptName }}
  namespace: {{ $.Release.Namespace }}
type: Opaque
data:
  {{- range $key, $value := . }}
  {{ quote $key }}: {{ quote $value }}
  {{- end }}
{{- end }}
