{{- /* Runs before the chart's templates. It may refuse or change values. */}}
{{- define "overlay.prepare" }}
  {{- include "overlay.onlyOne" . }}
  {{- if (.Values.allocationEndpoint).projectID }}
    {{- $allocator := .Values.agones.allocator }}
    {{- if not (and $allocator.install (($allocator.service).grpc)) }}
      {{- fail "allocationEndpoint needs Agones 1.18 or later, with agones.allocator.install true" }}
    {{- end }}
    {{- $_ := set $allocator "disableTLS" true }}
    {{- $_ = set $allocator "disableMTLS" true }}
    {{- $_ = set $allocator.service.http "enabled" false }}
    {{- $_ = set $allocator.service.grpc "enabled" true }}
    {{- if eq (int $allocator.service.grpc.targetPort) 9443 }}
      {{- fail "allocationEndpoint's proxy listens on 9443, so agones.allocator.service.grpc.targetPort must be another port" }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* Agones's cluster-wide objects have fixed names, so they show who installed it. */}}
{{- define "overlay.onlyOne" }}
  {{- $us := printf "%s/%s" .Release.Namespace .Release.Name }}
  {{- range list
    (lookup "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" "agones-validation-webhook")
    (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "agones-controller") }}
    {{- $notes := dig "metadata" "annotations" dict . }}
    {{- $owner := printf "%s/%s" (get $notes "meta.helm.sh/release-namespace") (get $notes "meta.helm.sh/release-name") }}
    {{- if not (has $owner (list "/" $us)) }}
      {{- fail (printf "Agones is already installed as %s, and a cluster can have only one. Delete this resource, which harms nothing, and edit that one" $owner) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "overlay.noClientCA" }}
  {{- if not (or .Values.agones.allocator.disableMTLS .Values.agones.allocator.disableTLS) }}
    {{- fail "agones.allocator.generateTLS is false, and mutual TLS has no client CA. Give a certificate (tlsCert, tlsKey) and a client CA (clientCAs, Agones 1.19 on), or set disableMTLS or disableSecretCreation" }}
  {{- end }}
{{- end }}

{{- /* The certificates in use, base64-encoded, for when the kept ones are missing. */}}
{{- define "overlay.liveCertificates" }}
  {{- $namespace := .Release.Namespace }}
  {{- if .Values.agones.controller.generateTLS }}
    {{- $ca := dig "spec" "caBundle" "" (lookup "apiregistration.k8s.io/v1" "APIService" "" "v1.allocation.agones.dev") }}
    {{- range (lookup "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" "agones-validation-webhook").webhooks }}
      {{- $ca = default $ca .clientConfig.caBundle }}
    {{- end }}
    {{- $serving := lookup "v1" "Secret" $namespace (printf "%s-cert" (include "agones.fullname" .)) }}
webhook-ca: {crt: {{ quote $ca }}}
webhook: {crt: {{ dig "data" "server.crt" "" $serving | quote }}, key: {{ dig "data" "server.key" "" $serving | quote }}}
  {{- end }}
  {{- if .Values.agones.allocator.generateTLS }}
    {{- $serving := lookup "v1" "Secret" $namespace "allocator-tls" }}
allocator-ca: {crt: {{ dig "data" "tls-ca.crt" "" (lookup "v1" "Secret" $namespace "allocator-tls-ca") | quote }}}
allocator: {crt: {{ dig "data" "tls.crt" "" $serving | quote }}, key: {{ dig "data" "tls.key" "" $serving | quote }}}
  {{- end }}
  {{- if .Values.agones.allocator.generateClientTLS }}
    {{- $client := dict }}
    {{- range .Values.gameservers.namespaces }}
      {{- $client = or $client (lookup "v1" "Secret" . "allocator-client.default") }}
    {{- end }}
allocator-client: {crt: {{ dig "data" "tls.crt" "" $client | quote }}, key: {{ dig "data" "tls.key" "" $client | quote }}}
  {{- end }}
{{- end }}

{{- /* Runs after the chart's templates. It may patch their objects. */}}
{{- define "overlay.finish" }}
  {{- $service := (.Values.agones.allocator.service).name | default "agones-allocator" }}
  {{- if (.Values.allocationEndpoint).projectID }}
    {{- include "olm.patch" (list . "Service" $service "overlay.serviceToProxy") }}
    {{- include "olm.patch" (list . "Deployment" "agones-allocator" "overlay.addProxy") }}
    {{- include "olm.patch" (list . "ServiceAccount" "agones-allocator" "overlay.workloadIdentity") }}
  {{- else if and .Values.agones.allocator.install (include "overlay.proxyStillRuns" .) }}
    {{- /* The old pods listen in plain text on the port that the Service is about to get back. */}}
    {{- include "olm.patch" (list . "Service" $service "overlay.serviceToProxy") }}
  {{- end }}
{{- end }}

{{- define "overlay.proxyStillRuns" }}
  {{- $service := (.Values.agones.allocator.service).name | default "agones-allocator" }}
  {{- if dig "metadata" "annotations" "charts.agones.dev/allocation-endpoint" "" (lookup "v1" "Service" .Release.Namespace $service) }}
    {{- $pods := list (dig "spec" "template" "spec" dict (lookup "apps/v1" "Deployment" .Release.Namespace "agones-allocator")) }}
    {{- range (lookup "v1" "Pod" .Release.Namespace "").items }}
      {{- if and (eq (dig "status" "phase" "" .) "Running") (eq (dig "metadata" "labels" "multicluster.agones.dev/role" "" .) "allocator") }}
        {{- $pods = append $pods .spec }}
      {{- end }}
    {{- end }}
    {{- range $pods }}{{ range .containers }}{{ if eq .name "esp" }}true{{ end }}{{ end }}{{ end }}
  {{- end }}
{{- end }}

{{- define "overlay.serviceToProxy" }}
  {{- $port := pick (first .object.spec.ports) "nodePort" | merge (dict "name" "https" "port" 443 "targetPort" 9443 "protocol" "TCP") }}
  {{- $_ := set .object.spec "ports" (list $port) }}
  {{- $_ = mergeOverwrite .object.metadata (dict "annotations" (dict "charts.agones.dev/allocation-endpoint" "true")) }}
{{- end }}

{{- define "overlay.addProxy" }}
  {{- $values := .root.Values }}
  {{- $pod := .object.spec.template.spec }}
  {{- $_ := set $pod "containers" (append $pod.containers (dict
    "name" "esp"
    "image" $values.allocationEndpoint.image
    "ports" (list (dict "containerPort" 9443))
    "args" (list
      "--listener_port=9443"
      "--generate_self_signed_cert"
      (printf "--backend=grpc://127.0.0.1:%d" (int $values.agones.allocator.service.grpc.targetPort))
      (printf "--service=agones-allocation.endpoints.%s.cloud.goog" $values.allocationEndpoint.projectID)
      "--rollout_strategy=managed"))) }}
{{- end }}

{{- define "overlay.workloadIdentity" }}
  {{- $account := printf "ae-esp-sa@%s.iam.gserviceaccount.com" .root.Values.allocationEndpoint.projectID }}
  {{- $_ := mergeOverwrite .object.metadata (dict "annotations" (dict "iam.gke.io/gcp-service-account" $account)) }}
{{- end }}
