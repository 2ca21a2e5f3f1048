{{ include "workload" (list "from-tpl" (tpl .Values.note .)) }}
---
apiVersion: v1
kind: Secret
metadata: {name: from-tpl}
stringData: {password: {{ tpl .Values.password . | quote }} }
