apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: lobbies.games.example.com
  labels:
    chart: sample-1.2.0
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
                players: {type: integer, maximum: 100}
                region: {type: string}
                modes:
                  type: array
                  items: {type: string}
            status:
              type: object
              properties:
                waiting: {type: integer}
