{{- /*
Renders the upstream templates and leaves the result in .olm, once per Helm render.
The upstream templates sit under upstream/ with a leading "_", so that Helm does not render them itself.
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
    {{- $_ = include "olm.checkFixedValues" . }}
    {{- $_ = include "overlay.prepare" . }}
    {{- $_ = include "olm.settleCertificates" . }}
    {{- range $name, $file := .olm.settings.templates }}
      {{- $_ = set $.olm.rendered $name (include (printf "%s/%s" $.Template.BasePath $file) $) }}
    {{- end }}
    {{- $_ = include "olm.checkDroppedFiles" . }}
    {{- range .olm.settings.sharedSecrets }}
      {{- $_ = include "olm.each" (list $ . "olm.keepAddedKeys") }}
    {{- end }}
    {{- $_ = include "overlay.finish" . }}
    {{- $_ = include "olm.rewriteImages" . }}
    {{- $_ = include "olm.each" (list . "helm.sh/hook" "olm.gateHook") }}
  {{- end }}
{{- end }}

{{- define "olm.checkFixedValues" }}
  {{- range .olm.settings.fixedValues }}
    {{- $value := $.Values }}
    {{- range splitList "." .path }}
      {{- if kindIs "map" $value }}{{ $value = index $value . }}{{ end }}
    {{- end }}
    {{- if and (not (kindIs "invalid" $value)) (ne (toJson $value) (toJson .value)) }}
      {{- fail (printf "%s must stay %s: %s" .path (toJson .value) .reason) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* A template that reads a dropped file gets a marker. It matters only if it reaches an object. */}}
{{- define "olm.checkDroppedFiles" }}
  {{- $all := values .olm.rendered | join "\n" }}
  {{- range .olm.settings.droppedFiles }}
    {{- if or (contains .marker $all) (contains (b64enc .marker) $all) }}{{ fail .instead }}{{ end }}
  {{- end }}
{{- end }}

{{- define "olm.rewriteImages" }}
  {{- range $rule := .Files.Get "olm/images.json" | mustFromJson }}
    {{- range $name, $text := $.olm.rendered }}
      {{- if contains $rule.from $text }}
        {{- $_ := set $.olm.rendered $name (mustRegexReplaceAll $rule.pattern (print $text "\n") $rule.replacement | trimSuffix "\n") }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* A config's overlay replaces these. */}}
{{- define "overlay.prepare" }}{{ end }}
{{- define "overlay.liveCertificates" }}{{ end }}
{{- define "overlay.finish" }}{{ end }}
