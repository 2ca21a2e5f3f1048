apiVersion: v1
kind: ConfigMap
metadata:
  name: site
  annotations: {image: banner}
data:
  image: logo.png
  site.yaml: |
    image: photos/home.jpg
    features:
      image: false
