{{- define "password" }}{{ randAlphaNum . }}{{ end }}
{{- define "token" }}{{ randAlphaNum 18 }}{{ end }}
