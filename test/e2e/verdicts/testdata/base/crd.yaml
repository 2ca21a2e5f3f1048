apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kettles.kettle.example.com
spec:
  group: kettle.example.com
  scope: Namespaced
  names: {kind: Kettle, plural: kettles, shortNames: [kt]}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: Litres, type: integer, jsonPath: .spec.litres}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - rule: self.litres != 13
            properties:
              litres: {type: integer, maximum: 100, default: 1}
