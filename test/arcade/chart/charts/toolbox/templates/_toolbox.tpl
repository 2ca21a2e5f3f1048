{{- define "toolbox.name" }}{{ (first .).Release.Name }}-{{ last . }}{{ end }}

{{- /* Gives the password that the Secret has, or else a new one. */}}
{{- define "toolbox.password" }}
  {{- $data := (lookup "v1" "Secret" .context.Release.Namespace .secret).data | default dict }}
  {{- if hasKey $data .key }}
    {{- get $data .key }}
  {{- else }}
    {{- randAlphaNum 16 | b64enc | quote }}
  {{- end }}
{{- end }}
