{{- if semverCompare "<1.16-0" .Capabilities.KubeVersion.Version }}
apiVersion: v1
kind: ReplicationController
metadata:
  name: {{ .Release.Name }}
{{- end }}
