apiVersion: v1
kind: Secret
metadata: {name: from-helpers}
stringData:
  first: {{ include "password" 16 | quote }}
  second: {{ include "password" 16 | quote }}
  token: "{{ template "token" }}"
