{{- define "sample.lobbyFields" }}
region: {type: string}
{{- end }}
