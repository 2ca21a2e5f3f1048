apiVersion: v1
kind: ConfigMap
metadata: {name: copy}
data:
  copied: {{ ((lookup "v1" "ConfigMap" .Release.Namespace "outside").data).value | default "none" | quote }}
