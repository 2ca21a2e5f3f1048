{{- if .Values.crds.install }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: lobbies.games.example.com
  labels:
    chart: sample-{{ .Chart.Version }}
spec:
  group: games.example.com
  scope: Namespaced
  names: {kind: Lobby, plural: lobbies, singular: lobby}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: A room in which players wait for a match.
          properties:
            spec:
              type: object
              properties:
                players: {type: integer, maximum: {{ .Values.crds.maxPlayers }}}
                {{- include "sample.lobbyFields" . | trim | nindent 16 }}
            status:
              type: object
              properties:
                waiting: {type: integer}
{{- end }}
