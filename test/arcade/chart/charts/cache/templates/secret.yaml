apiVersion: v1
kind: Secret
metadata:
  name: {{ include "toolbox.name" (list . .Chart.Name) }}
stringData:
  password: {{ default (randAlphaNum 24) .Values.password | quote }}
