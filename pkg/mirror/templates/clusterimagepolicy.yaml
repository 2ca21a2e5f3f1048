{{- define "policy"}}
  policy:
    rootOfTrust:
      policyType: PublicKey
      publicKey:
        keyData: {{.}}
    signedIdentity:
{{- end}}

{{- if .Scopes -}}
# For OpenShift 4.20 and later. Earlier releases do not serve this API, and pull without checking signatures.
{{end}}
{{- range $i, $scope := .Scopes}}
{{- if not .FitsOpenShift -}}
# There is no policy for {{.Namespace}}, because OpenShift takes only hosts that have a domain.
{{else if eq .Namespace .SignedAs -}}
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
{{- template "policy" $.Key}}
      matchPolicy: MatchRepoDigestOrExact
{{else}}
{{- /* One for each repository, because a prefix that is only HOST:PORT is refused as if it had a tag. */}}
{{- range $j, $repository := .Repositories -}}
---
apiVersion: config.openshift.io/v1
kind: ClusterImagePolicy
metadata:
  name: {{$.Package}}-{{$i}}{{if $j}}-{{$j}}{{end}}
spec:
  scopes:
    - {{quote .}}
{{- template "policy" $.Key}}
      matchPolicy: RemapIdentity
      remapIdentity:
        prefix: {{quote .}}
        signedPrefix: {{quote ($scope.SignedName .)}}
{{end}}
{{- end}}
{{- end -}}
