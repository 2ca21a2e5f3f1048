{{- define "sample.lobbyFields" }}
region: {type: string}
modes:
  type: array
  x-kubernetes-patch-strategy: merge
  items: {type: string}
{{- end }}
