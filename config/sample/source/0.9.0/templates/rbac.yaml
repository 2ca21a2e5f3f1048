apiVersion: v1
kind: ServiceAccount
metadata:
  name: lobby-server
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lobby-server
rules:
  - apiGroups: [games.example.com]
    resources: [lobbies]
    verbs: [get, list, watch, update, delete]
{{- range list "lobby-server" "system:auth-delegator" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lobby:{{ . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote . }}}
subjects:
  - {kind: ServiceAccount, name: lobby-server, namespace: {{ $.Release.Namespace }}}
{{- end }}
