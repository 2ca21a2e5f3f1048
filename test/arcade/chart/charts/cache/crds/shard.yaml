apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shards.arcade.example.com
spec:
  group: arcade.example.com
  names: {kind: Shard, plural: shards}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, description: A made-up Shard., x-kubernetes-preserve-unknown-fields: true}
