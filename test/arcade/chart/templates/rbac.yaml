apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-staff
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {arcade.example.com/staff: "true"}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-cabinets
  labels: {arcade.example.com/staff: "true"}
rules:
  - apiGroups: [arcade.example.com]
    resources: [cabinets]
    verbs: [get]
{{- range list (print .Release.Name "-staff") "view" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $.Release.Name }}-as-{{ . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ . }}}
subjects:
  - {kind: ServiceAccount, name: default, namespace: {{ $.Release.Namespace }}}
{{- end }}
