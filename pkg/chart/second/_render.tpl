{{- /*
Takes the place of olm.run in _run.tpl, since Helm lets the file that comes first by name win.
It renders the chart and its subcharts as Helm would: in the same order, and each with its own context.
*/}}
{{- define "olm.run" }}
  {{- if not (hasKey . "olm") }}
    {{- $keptName := printf "%s-certificates" .Release.Name }}
    {{- $_ := set . "olm" (dict
      "settings" (.Files.Get "olm/settings.json" | mustFromJson)
      "valuesDigest" (toJson .Values | sha256sum | trunc 12)
      "keptName" $keptName
      "kept" (dig "data" dict (lookup "v1" "Secret" .Release.Namespace $keptName))
      "keep" dict "rendered" dict "hooks" list "armed" false) }}
    {{- /* Only the stock runtime, which names nothing to renew, runs delete hooks after a failed install. */}}
    {{- $mayArm := or .Release.IsUpgrade (hasKey .Release "Renew") }}

    {{- $_ = include "olm.checkFixedValues" . }}
    {{- $_ = include "overlay.prepare" . }}
    {{- $_ = include "olm.startGenerating" . }}
    {{- $_ = include "olm.settleCertificates" . }}
    {{- $_ = include "olm.hideOwnValues" . }}
    {{- $_ = include "olm.renderPlaces" . }}

    {{- $_ = include "olm.checkDroppedFiles" . }}
    {{- $_ = include "olm.checkServices" . }}
    {{- if .olm.settings.takesCRDs }}
      {{- $_ = include "olm.each" (list . "CustomResourceDefinition" "olm.leaveCRDToBundle") }}
    {{- end }}
    {{- $_ = include "olm.each" (list . "kind: Secret" "olm.respell") }}
    {{- range .olm.settings.sharedSecrets }}
      {{- $_ = include "olm.each" (list $ . "olm.keepAddedKeys") }}
    {{- end }}
    {{- $_ = include "overlay.finish" . }}
    {{- $_ = include "olm.rewriteImages" . }}
    {{- $_ = set .Release "IsUpgrade" $mayArm }}
    {{- $_ = include "olm.each" (list . "helm.sh/hook" "olm.gateHookOrTest") }}
  {{- end }}
{{- end }}

{{- /* A chart may write all its values into an object. */}}
{{- define "olm.hideOwnValues" }}
  {{- $_ := unset (unset (.Values.operator | default dict) "rotateCertificates") "managedBy" }}
  {{- if not (or .Values.operator .olm.settings.usesOperatorKey) }}{{ $_ = unset .Values "operator" }}{{ end }}
{{- end }}

{{- define "olm.renderPlaces" }}
  {{- range $place := .olm.settings.places }}
    {{- /* Helm leaves a subchart that is off out of .Subcharts. */}}
    {{- $context := $ }}
    {{- range $place.scope }}{{ $context = get ($context.Subcharts | default dict) . | default dict }}{{ end }}
    {{- if $context }}
      {{- $_ := set $context "Template" (dict "Name" $place.path "BasePath" $place.basePath) }}
      {{- /* release.yaml ends the last line, and a second break would be part of a "|+" block. */}}
      {{- $text := include $place.path $context | replace "<no value>" "" | trimSuffix "\n" }}
      {{- if and (trim $text) (ne (base $place.name) "NOTES.txt") }}{{ $_ = set $.olm.rendered $place.name $text }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* The bundle's CRDs name these Services, whatever the resource is called and wherever it is. */}}
{{- define "olm.checkServices" }}
  {{- with .olm.settings.services }}
    {{- $_ := set $.olm "services" list }}
    {{- range $text := $.olm.rendered }}
      {{- range splitList "\n---" $text }}
        {{- if regexMatch "kind\"?: +[\"']?Service\\b" . }}
          {{- $object := fromYaml . }}
          {{- if eq (toString $object.kind) "Service" }}
            {{- $name := printf "%s/%s" ($object.metadata.namespace | default $.Release.Namespace) $object.metadata.name }}
            {{- $_ = set $.olm "services" (append $.olm.services $name) }}
          {{- end }}
        {{- end }}
      {{- end }}
    {{- end }}
    {{- range . }}
      {{- if not (has .name $.olm.services) }}{{ fail .refusal }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* A chart may quote a value that it generates and not one that it looks up. Written out anew, the two are equal. */}}
{{- define "olm.respell" }}{{ end }}

{{- define "olm.leaveCRDToBundle" }}
  {{- if eq (toString .object.kind) "CustomResourceDefinition" }}
    {{- $name := .object.metadata.name }}
    {{- range .root.olm.settings.crds }}
      {{- if eq .name $name }}{{ $_ := unset $ "object" }}{{ end }}
    {{- end }}
    {{- if .object }}
      {{- fail (printf "these values need the CRD %s, which the operator does not come with. Add them to profiles in the config that builds the operator" $name) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* Nothing ever runs "helm test". */}}
{{- define "olm.gateHookOrTest" }}
  {{- $events := get (.object.metadata.annotations | default dict) "helm.sh/hook" | toString }}
  {{- if regexMatch "^(test(-success|-failure)?[, ]*)+$" $events }}
    {{- $_ := unset . "object" }}
  {{- else }}
    {{- $_ := include "olm.gateHook" . }}
  {{- end }}
{{- end }}
