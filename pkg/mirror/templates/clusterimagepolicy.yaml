{{- range $i, $scope := .Scopes -}}
---
apiVersion: config.openshift.io/v1
kind: ClusterImagePolicy
metadata:
  name: {{$.Package}}-{{$i}}
spec:
  scopes:
{{- range .Repositories}}
    - {{quote .}}
{{- end}}
  policy:
    rootOfTrust:
      policyType: PublicKey
      publicKey:
        keyData: {{$.Key}}
    signedIdentity:
{{- if eq .Namespace .SignedAs}}
      matchPolicy: MatchRepoDigestOrExact
{{- else}}
      matchPolicy: RemapIdentity
      remapIdentity:
        prefix: {{quote .Namespace}}
        signedPrefix: {{quote .SignedAs}}
{{- end}}
{{end -}}
