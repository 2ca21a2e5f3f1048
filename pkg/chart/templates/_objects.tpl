{{- /*
olm.each takes (list ROOT TEXT TEMPLATE). It calls TEMPLATE for each rendered object that contains TEXT,
with .root and .object. TEMPLATE changes .object in place, or unsets it to leave it out.
*/}}
{{- define "olm.each" }}
  {{- $root := index . 0 }}{{ $needle := index . 1 }}{{ $visitor := index . 2 }}
  {{- range $name, $text := $root.olm.rendered }}
    {{- if contains $needle $text }}
      {{- $documents := list }}
      {{- range $document := splitList "\n---" (print "\n" $text) }}
        {{- $object := dict }}
        {{- if contains $needle $document }}{{ $object = fromYaml $document }}{{ end }}
        {{- if $object.Error }}{{ fail (printf "%s renders YAML that does not parse: %s" $name $object.Error) }}{{ end }}
        {{- if $object.metadata }}
          {{- $visit := dict "root" $root "object" $object "needle" $needle }}
          {{- $_ := include $visitor $visit }}
          {{- $document = "" }}
          {{- with $visit.object }}{{ $document = print "\n" (toYaml .) }}{{ end }}
        {{- end }}
        {{- $documents = append $documents $document }}
      {{- end }}
      {{- $_ := set $root.olm.rendered $name (join "\n---" $documents) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* olm.patch takes (list ROOT KIND NAME TEMPLATE): olm.each for one object, which must exist. */}}
{{- define "olm.patch" }}
  {{- $root := index . 0 }}
  {{- $patch := dict "kind" (index . 1) "name" (index . 2) "template" (index . 3) }}
  {{- $_ := set $root.olm "patch" $patch }}
  {{- $_ = include "olm.each" (list $root (print "kind: " $patch.kind) "olm.patchIfNamed") }}
  {{- if not $patch.applied }}
    {{- fail (printf "%s has nothing to patch: the chart renders no %s named %s" $patch.template $patch.kind $patch.name) }}
  {{- end }}
{{- end }}

{{- define "olm.patchIfNamed" }}
  {{- $patch := .root.olm.patch }}
  {{- if and (eq .object.kind $patch.kind) (eq .object.metadata.name $patch.name) }}
    {{- $_ := include $patch.template . }}
    {{- $_ = set $patch "applied" true }}
  {{- end }}
{{- end }}

{{- /*
The runtime undoes a failed install by uninstalling, which runs delete hooks. So they wait for the first upgrade.
They also clear themselves away, because nothing is left to do it afterwards.
*/}}
{{- define "olm.gateHook" }}
  {{- $annotations := .object.metadata.annotations | default dict }}
  {{- $events := get $annotations "helm.sh/hook" }}
  {{- if and (contains "delete" $events) (not .root.Release.IsUpgrade) }}
    {{- $_ := unset . "object" }}
  {{- else if $events }}
    {{- if contains "delete" $events }}
      {{- $_ := set $annotations "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
      {{- $_ = set .root.olm "armed" true }}
    {{- end }}
    {{- $_ := set .root.olm "hooks" (append .root.olm.hooks (toJson .object)) }}
  {{- end }}
{{- end }}

{{- /*
Takes the keys that users added to a shared Secret into the release, so that they outlive a forced rollback or
the Secret's deletion. The chart's own keys are recorded, so that one which leaves the values is not taken for a user's.
Added keys go under stringData: a rollback deletes what the failed revision put under data, though it was there before.
*/}}
{{- define "olm.keepAddedKeys" }}
  {{- if and (eq .object.kind "Secret") (eq .object.metadata.name .needle) }}
    {{- $olm := .root.olm }}
    {{- $record := printf "%s.json" .needle }}
    {{- $before := get $olm.kept $record | b64dec | default "{}" | fromJson }}
    {{- $own := .object.data | default dict }}
    {{- $ownKeys := keys $own | sortAlpha }}
    {{- $found := $before.added }}
    {{- with lookup "v1" "Secret" .root.Release.Namespace .needle }}{{ $found = .data }}{{ end }}
    {{- $added := dict }}
    {{- range $key, $value := $found }}
      {{- if not (or (has $key $ownKeys) (has $key ($before.own | default list)) (has (b64dec $value | sha256sum) $olm.settings.droppedDigests)) }}
        {{- $_ := set $added $key $value }}
      {{- end }}
    {{- end }}
    {{- $_ := set $olm.keep $record (dict "own" $ownKeys "added" $added | toJson | b64enc) }}
    {{- $text := .object.stringData | default dict }}
    {{- range $key, $value := $added }}
      {{- if regexMatch "^[[:print:][:space:]]*$" (b64dec $value) }}
        {{- $_ = set $text $key (b64dec $value) }}
      {{- else }}
        {{- $_ = set $own $key $value }}
      {{- end }}
    {{- end }}
    {{- $_ = set .object "data" $own }}
    {{- if $text }}{{ $_ = set .object "stringData" $text }}{{ end }}
  {{- end }}
{{- end }}
