apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cabinets.arcade.example.com
spec:
  group: arcade.example.com
  names: {kind: Cabinet, plural: cabinets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, description: A made-up Cabinet., x-kubernetes-preserve-unknown-fields: true}
