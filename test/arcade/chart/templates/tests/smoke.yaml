apiVersion: v1
kind: Pod
metadata:
  name: smoke-{{ randAlpha 5 | lower }}
  annotations:
    helm.sh/hook: test
spec:
  containers:
    - {name: smoke, image: "registry.example.com/arcade/smoke:1"}
