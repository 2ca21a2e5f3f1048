{{- /*
What the chart generates is made once, and then comes from the kept Secret. The state lies in .Release.Generated,
because .Release is the one map that the chart and all its subcharts share.
*/}}
{{- define "olm.startGenerating" }}
  {{- $olm := .olm }}
  {{- /* A value that this render does not ask for stays: a volume may still hold data under that password. */}}
  {{- range $key, $value := $olm.kept }}
    {{- if hasPrefix "generated." $key }}{{ $_ := set $olm.keep $key $value }}{{ end }}
  {{- end }}
  {{- $_ := set .Release "Generated" (dict
    "keep" $olm.keep "file" "" "calls" dict "renewed" dict
    "renew" (.Release.Renew | default list)
    "rotation" ((.Values.operator).rotateCertificates | default "" | toString)) }}
  {{- if $olm.settings.countsRevisions }}{{ $_ = include "olm.countRevision" . }}{{ end }}
{{- end }}

{{- /* The chart sees one revision for each change of its values or version, so an install stays one until then. */}}
{{- define "olm.countRevision" }}
  {{- $olm := .olm }}
  {{- $inputs := print .Chart.Version " " $olm.valuesDigest | b64enc }}
  {{- $revision := get $olm.kept "revision" | b64dec | default "1" | atoi }}
  {{- if .Release.IsInstall }}
    {{- $revision = 1 }}
  {{- else if ne $inputs (get $olm.kept "revision.inputs") }}
    {{- $revision = add1 $revision | int }}
  {{- end }}
  {{- $_ := set $olm.keep "revision" (toString $revision | b64enc) }}
  {{- $_ = set $olm.keep "revision.inputs" $inputs }}
  {{- $_ = set .Release "Revision" $revision }}
  {{- $_ = set .Release "IsInstall" (eq $revision 1) }}
  {{- $_ = set .Release "IsUpgrade" (gt $revision 1) }}
{{- end }}

{{- /* Takes (list VALUE FOUND DEPTH), and sets FOUND.state. A helper may get the context inside a dict or a list. */}}
{{- define "olm.findState" }}
  {{- $value := index . 0 }}{{ $found := index . 1 }}{{ $depth := index . 2 }}
  {{- $isDict := has (typeOf $value) (list "map[string]interface {}" "common.Values" "chartutil.Values") }}
  {{- if and $isDict (kindIs "map" $value.Release) $value.Release.Generated }}
    {{- $_ := set $found "state" $value.Release.Generated }}
  {{- else if and $depth (or $isDict (typeIs "[]interface {}" $value)) }}
    {{- range $value }}
      {{- if not $found.state }}{{ $_ := include "olm.findState" (list . $found (sub $depth 1)) }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /*
Takes (list CONTEXT NAME TEMPLATE), and renders one of upstream's files. Its calls are counted afresh, so a file that
another includes for a checksum has the same values both times.
*/}}
{{- define "olm.file" }}
  {{- $found := dict }}
  {{- $_ := include "olm.findState" (list (index . 0) $found 2) }}
  {{- $state := $found.state | default dict }}
  {{- $file := $state.file }}{{ $calls := $state.calls }}
  {{- $_ = set (set $state "file" (index . 1)) "calls" dict }}
  {{- include (index . 2) (index . 0) }}
  {{- $_ = set (set $state "file" $file) "calls" $calls }}
{{- end }}

{{- /* Stands where the chart called a generator, and takes (list CALL FUNCTION ARGS...). */}}
{{- define "olm.generated" }}
  {{- $call := first . }}
  {{- $_ := set (set $call "function" (index . 1)) "args" (slice . 2) }}
  {{- $_ = include "olm.findState" (list $call.context $call 2) }}
  {{- if not $call.state }}
    {{- fail (printf "%s: the result of %s cannot be kept, because its template is not given the chart's context. Pass it $ under adapt.edits in the config" $call.line $call.function) }}
  {{- end }}
  {{- $_ = set $call "key" (include "olm.keyOf" $call) }}
  {{- if regexMatch "^gen(CA|.*Cert)" $call.function }}
    {{- include "olm.keptCertificate" $call }}
  {{- else }}
    {{- include "olm.keptValue" $call }}
  {{- end }}
{{- end }}

{{- /*
A call that runs several times is told apart by the loop's item and the texts that its helper was given, and only then
by counting. So one more user in a list takes nobody else's password.
*/}}
{{- define "olm.keyOf" }}
  {{- $identity := list .state.file .site }}
  {{- range .item }}
    {{- if and (eq (len $identity) 2) (kindIs "string" .) }}
      {{- $identity = append $identity . }}
    {{- else if and (eq (len $identity) 2) (kindIs "map" .) }}
      {{- with or .name .username .user .key }}{{ $identity = append $identity . }}{{ end }}
    {{- end }}
  {{- end }}
  {{- if or (kindIs "slice" .context) (not .context.Release) }}
    {{- range .context }}
      {{- if kindIs "string" . }}{{ $identity = append $identity . }}{{ end }}
    {{- end }}
  {{- end }}

  {{- $known := toJson $identity }}
  {{- $count := get .state.calls $known | default 0 | add1 }}
  {{- $_ := set .state.calls $known $count }}
  {{- printf "generated.%s.%s" .label (print $known $count | sha256sum | trunc 10) }}
{{- end }}

{{- /* A random value stays even if its length changes. A salted one follows what it is made from. */}}
{{- define "olm.keptValue" }}
  {{- $keep := .state.keep }}
  {{- if has .function (list "bcrypt" "encryptAES" "htpasswd" "shuffle") }}
    {{- $inputs := toJson .args | sha256sum | b64enc }}
    {{- if ne $inputs (get $keep (print .key ".inputs")) }}{{ $_ := unset $keep .key }}{{ end }}
    {{- $_ := set $keep (print .key ".inputs") $inputs }}
  {{- end }}
  {{- if not (hasKey $keep .key) }}{{ $_ := set $keep .key (include "olm.newValue" . | b64enc) }}{{ end }}
  {{- get $keep .key | b64dec }}
{{- end }}

{{- define "olm.newValue" }}
  {{- $f := .function }}{{ $a := .args }}
  {{- if eq $f "randAlphaNum" }}{{ randAlphaNum (int (first $a)) }}
  {{- else if eq $f "randAlpha" }}{{ randAlpha (int (first $a)) }}
  {{- else if eq $f "randAscii" }}{{ randAscii (int (first $a)) }}
  {{- else if eq $f "randNumeric" }}{{ randNumeric (int (first $a)) }}
  {{- else if eq $f "randBytes" }}{{ randBytes (int (first $a)) }}
  {{- else if eq $f "randInt" }}{{ randInt (int (first $a)) (int (last $a)) }}
  {{- else if eq $f "uuidv4" }}{{ uuidv4 }}
  {{- else if eq $f "genPrivateKey" }}{{ genPrivateKey (first $a) }}
  {{- else if eq $f "bcrypt" }}{{ bcrypt (first $a) }}
  {{- else if eq $f "htpasswd" }}{{ htpasswd (first $a) (index $a 1) }}
  {{- else if eq $f "encryptAES" }}{{ encryptAES (first $a) (last $a) }}
  {{- else if eq $f "shuffle" }}{{ shuffle (first $a) }}
  {{- else if eq $f "now" }}{{ dateInZone "2006-01-02T15:04:05Z07:00" now "UTC" }}
  {{- end }}
{{- end }}

{{- /* A certificate is issued again when its arguments, its CA or operator.rotateCertificates change, or it is due. */}}
{{- define "olm.keptCertificate" }}
  {{- $keep := .state.keep }}
  {{- $crt := print .key ".crt" }}{{ $key := print .key ".key" }}
  {{- $inputs := list .function .args .state.rotation | toJson | sha256sum | trunc 16 | b64enc }}
  {{- $changed := ne $inputs (get $keep (print .key ".inputs")) }}
  {{- $due := and (has .key .state.renew) (not (hasKey .state.renewed .key)) }}

  {{- if or $changed $due }}
    {{- /* A renewal keeps the key, so that whoever holds a copy of the old certificate goes on working. */}}
    {{- if hasSuffix "WithKey" .function }}
      {{- $_ := set . "privateKey" (last .args) }}
    {{- else if not $changed }}
      {{- $_ := set . "privateKey" (get $keep $key | b64dec) }}
    {{- end }}
    {{- $_ := include "olm.newCertificate" . }}
    {{- $_ = set $keep $crt (b64enc .issued.Cert) }}
    {{- $_ = set $keep $key (b64enc .issued.Key) }}
    {{- $_ = set $keep (print .key ".inputs") $inputs }}
    {{- $_ = set .state.renewed .key true }}
  {{- end }}
  {{- dict "Cert" (get $keep $crt | b64dec) "Key" (get $keep $key | b64dec) | toJson }}
{{- end }}

{{- define "olm.newCertificate" }}
  {{- $a := .args }}{{ $name := first $a }}{{ $new := dict }}
  {{- if hasPrefix "genCA" .function }}
    {{- $days := int (index $a 1) }}
    {{- with .privateKey }}{{ $new = genCAWithKey $name $days . }}{{ else }}{{ $new = genCA $name $days }}{{ end }}
  {{- else }}
    {{- $ips := index $a 1 | default list }}{{ $hosts := index $a 2 | default list }}{{ $days := int (index $a 3) }}
    {{- if hasPrefix "genSelfSigned" .function }}
      {{- with .privateKey }}
        {{- $new = genSelfSignedCertWithKey $name $ips $hosts $days . }}
      {{- else }}
        {{- $new = genSelfSignedCert $name $ips $hosts $days }}
      {{- end }}
    {{- else }}
      {{- $ca := buildCustomCert (b64enc (index $a 4).Cert) (b64enc (index $a 4).Key) }}
      {{- with .privateKey }}
        {{- $new = genSignedCertWithKey $name $ips $hosts $days $ca . }}
      {{- else }}
        {{- $new = genSignedCert $name $ips $hosts $days $ca }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "issued" $new }}
{{- end }}
