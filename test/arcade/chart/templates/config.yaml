apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "toolbox.name" (list . "config") }}
data:
  greeting: {{ tpl .Values.greeting . | quote }}
  source: {{ .Template.Name }}
  sections: {{ keys .Values | sortAlpha | join "," }}
  phase: {{ ternary "opening" "open" .Release.IsInstall }}
  revision: {{ quote .Release.Revision }}
  rules: |+
    No tilting.
