{{- $ca := genCA "ca" 365 }}
{{- $serving := genSignedCert "app" nil (list "app") 365 $ca }}
apiVersion: v1
kind: Secret
metadata: {name: tls}
data:
  ca.crt: {{ b64enc $ca.Cert }}
  tls.crt: {{ b64enc $serving.Cert }}
  tls.key: {{ b64enc $serving.Key }}
  signing.key: {{ genPrivateKey "ed25519" | b64enc }}
