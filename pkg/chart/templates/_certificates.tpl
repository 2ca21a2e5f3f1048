{{- /*
Stands where the chart called genCA, genSignedCert or genSelfSignedCert, and takes (list ROOT NAME FUNCTION ARGS...).
The first pass only records the call, because a certificate's needs decide whether its CA can stay.
*/}}
{{- define "olm.certificate" }}
  {{- $olm := (index . 0).olm }}{{ $name := index . 1 }}
  {{- if $olm.settled }}
    {{- $pair := get $olm.certificates $name }}
    {{- dict "Name" $name "Cert" (b64dec $pair.crt) "Key" (b64dec $pair.key) | toJson }}
  {{- else }}
    {{- $call := dict "name" $name "function" (index . 2) "args" (slice . 3) "issuer" "" }}
    {{- if eq $call.function "genSignedCert" }}
      {{- $_ := set $call "issuer" (last .).Name }}
      {{- $_ = set $call "args" (initial $call.args) }}
    {{- end }}
    {{- $_ := set $olm "calls" (append $olm.calls $call) }}
    {{- dict "Name" $name "Cert" "" "Key" "" | toJson }}
  {{- end }}
{{- end }}

{{- /* Stands where the chart read .Release.Revision, and takes (list ROOT NAMES...): pods roll when these change. */}}
{{- define "olm.checksum" }}
  {{- $olm := (first .).olm }}
  {{- $certificates := list }}
  {{- range rest . }}{{ $certificates = append $certificates (dig . "crt" "" $olm.certificates) }}{{ end }}
  {{- join "," $certificates | sha256sum | trunc 16 }}
{{- end }}

{{- define "olm.settleCertificates" }}
  {{- $olm := .olm }}
  {{- $_ := set $olm "calls" list }}
  {{- $_ = set $olm "certificates" dict }}
  {{- range $olm.settings.certificateTemplates }}
    {{- $_ = include (printf "%s/%s" $.Template.BasePath (get $olm.settings.templates .)) $ }}
  {{- end }}
  {{- $_ = include "olm.reviveCertificates" . }}

  {{- /* A CA that was seeded from the cluster has no key, so it cannot stay when it must sign. */}}
  {{- range $olm.calls }}
    {{- if and .issuer (not (hasKey $olm.certificates .name)) (not (dig .issuer "key" "" $olm.certificates)) }}
      {{- $_ = unset $olm.certificates .issuer }}
    {{- end }}
  {{- end }}

  {{- $issued := dict }}
  {{- range $olm.calls }}
    {{- if and (not (hasKey $issued .name)) (or (not (hasKey $olm.certificates .name)) (hasKey $issued .issuer)) }}
      {{- $_ = set $olm.certificates .name (include "olm.issue" (list $olm .) | fromJson) }}
      {{- $_ = set $issued .name true }}
    {{- end }}
    {{- $pair := get $olm.certificates .name }}
    {{- $_ = set $olm.keep (print .name ".crt") $pair.crt }}
    {{- $_ = set $olm.keep (print .name ".key") $pair.key }}
    {{- $_ = set $olm.keep (print .name ".inputs") .inputs }}
  {{- end }}
  {{- $_ = set $olm "settled" true }}
{{- end }}

{{- /* Takes each certificate from the kept Secret if its call is unchanged, or else from the live objects if none is kept. */}}
{{- define "olm.reviveCertificates" }}
  {{- $olm := .olm }}
  {{- $live := dict }}{{ $looked := false }}
  {{- range $olm.calls }}
    {{- $_ := set . "inputs" (list .function .args .issuer (($.Values.operator).rotateCertificates | default "" | toString) | toJson | sha256sum | trunc 16 | b64enc) }}
    {{- $pair := dict }}
    {{- if get $olm.kept (print .name ".crt") }}
      {{- if eq .inputs (get $olm.kept (print .name ".inputs")) }}
        {{- $pair = dict "crt" (get $olm.kept (print .name ".crt")) "key" (get $olm.kept (print .name ".key")) }}
      {{- end }}
    {{- else }}
      {{- if not $looked }}{{ $live = include "overlay.liveCertificates" $ | fromYaml }}{{ $looked = true }}{{ end }}
      {{- $pair = dict "crt" (dig .name "crt" "" $live) "key" (dig .name "key" "" $live) }}
      {{- if has (b64dec $pair.crt | sha256sum) $olm.settings.droppedDigests }}{{ $pair = dict }}{{ end }}
    {{- end }}
    {{- /* The controller names the certificates that are about to expire. The stock runtime names none. */}}
    {{- if has .name ($.Release.Renew | default list) }}
      {{- $_ = set . "key" $pair.key }}
    {{- else if and $pair.crt (or $pair.key (eq .function "genCA")) }}
      {{- $_ = set $olm.certificates .name $pair }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* A renewed CA or self-signed certificate keeps its key, so that whoever holds a copy of the old one goes on working. */}}
{{- define "olm.issue" }}
  {{- $olm := index . 0 }}{{ $call := index . 1 }}{{ $a := $call.args }}
  {{- $new := dict }}
  {{- if and $call.key (eq $call.function "genCA") }}
    {{- $new = genCAWithKey (index $a 0) (index $a 1) (b64dec $call.key) }}
  {{- else if and $call.key (eq $call.function "genSelfSignedCert") }}
    {{- $new = genSelfSignedCertWithKey (index $a 0) (index $a 1 | default list) (index $a 2 | default list) (index $a 3) (b64dec $call.key) }}
  {{- else if eq $call.function "genCA" }}
    {{- $new = genCA (index $a 0) (index $a 1) }}
  {{- else if eq $call.function "genSelfSignedCert" }}
    {{- $new = genSelfSignedCert (index $a 0) (index $a 1 | default list) (index $a 2 | default list) (index $a 3) }}
  {{- else }}
    {{- $ca := get $olm.certificates $call.issuer }}
    {{- $new = genSignedCert (index $a 0) (index $a 1 | default list) (index $a 2 | default list) (index $a 3) (buildCustomCert $ca.crt $ca.key) }}
  {{- end }}
  {{- dict "crt" (b64enc $new.Cert) "key" (b64enc $new.Key) | toJson }}
{{- end }}
