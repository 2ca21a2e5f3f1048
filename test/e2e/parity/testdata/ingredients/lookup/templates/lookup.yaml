{{- $old := (lookup "v1" "Secret" .Release.Namespace "looked-up").data | default dict }}
apiVersion: v1
kind: Secret
metadata: {name: looked-up}
data:
  always-called: {{ get $old "always-called" | default (randAlphaNum 12 | b64enc) }}
  {{- if hasKey $old "called-once" }}
  called-once: {{ get $old "called-once" }}
  {{- else }}
  called-once: {{ randAlphaNum 12 | b64enc }}
  {{- end }}
