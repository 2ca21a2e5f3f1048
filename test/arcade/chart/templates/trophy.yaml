{{- if .Values.crds.install }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trophies.arcade.example.com
  annotations:
  labels: {tier: {{ .Values.crds.tier }}}
spec:
  group: arcade.example.com
  names: {kind: Trophy, plural: trophies}
  scope: Namespaced
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: {name: {{ .Release.Name }}-server, namespace: {{ .Release.Namespace }}}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, description: A made-up Trophy., x-kubernetes-preserve-unknown-fields: true}
{{- end }}
