apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations: {example.com/note: hot}
immutable: true
data: {level: debug}
binaryData: {blob: aG90}
