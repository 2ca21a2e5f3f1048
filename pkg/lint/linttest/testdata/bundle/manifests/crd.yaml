apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names:
    kind: Widget
    plural: widgets
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size, colour]
            x-kubernetes-validations:
            - rule: self.size != 13
              message: unlucky size
            properties:
              size:
                type: integer
                maximum: 100
              colour:
                type: string
                default: red
              ports:
                type: array
                items:
                  type: object
                  properties:
                    number:
                      type: integer
              extra:
                type: object
                x-kubernetes-preserve-unknown-fields: true
          status:
            type: object
            properties:
              phase:
                type: string
