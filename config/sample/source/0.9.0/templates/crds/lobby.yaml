{{- if .Values.crds.install }}
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: lobbies.games.example.com
spec:
  group: games.example.com
  version: v1
  names: {kind: Lobby, plural: lobbies}
{{- end }}
