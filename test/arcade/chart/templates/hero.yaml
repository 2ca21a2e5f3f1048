{{- if .Values.crds.install }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: heroes.arcade.example.com
spec:
  group: arcade.example.com
  names: {kind: Hero, plural: heroes}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, description: A made-up Hero., x-kubernetes-preserve-unknown-fields: true}
{{- end }}
---
apiVersion: arcade.example.com/v1
kind: Hero
metadata:
  name: {{ .Release.Name }}-mascot
