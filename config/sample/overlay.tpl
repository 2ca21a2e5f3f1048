{{- /* The certificates in use, base64-encoded, for when the kept ones are missing. */}}
{{- define "overlay.liveCertificates" }}
  {{- if .Values.tls.generate }}
    {{- $data := dig "data" dict (lookup "v1" "Secret" .Release.Namespace "lobby-tls") }}
ca: {crt: {{ get $data "ca.crt" | quote }}}
server: {crt: {{ get $data "tls.crt" | quote }}, key: {{ get $data "tls.key" | quote }}}
  {{- end }}
{{- end }}
