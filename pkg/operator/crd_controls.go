package operator

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// controls are the fields of spec.operator that steer the operator, and that the chart never sees.
func controls() map[string]schema {
	kind := text("Secret or ConfigMap.")
	kind.Enum = []apiextensionsv1.JSON{{Raw: []byte(`"Secret"`)}, {Raw: []byte(`"ConfigMap"`)}}
	reference := schema{Type: "object", Required: []string{"kind", "name"}, Properties: map[string]schema{
		"kind":       kind,
		"name":       text("Its name, in this namespace."),
		"valuesKey":  text("The key that holds the values. Default: values.yaml."),
		"targetPath": text("With this, the key holds one value, which goes to that path."),
		"optional":   {Type: "boolean", Description: "Go on if the object or the key is missing."},
	}}

	target := schema{Type: "object", Description: "The objects to patch. All but the selectors are regular expressions.", Properties: map[string]schema{}}
	for _, field := range []string{"group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector"} {
		target.Properties[field] = schema{Type: "string"}
	}
	patch := schema{Type: "object", Required: []string{"patch"}, Properties: map[string]schema{
		"patch":  text("A strategic merge patch, or a list of JSON patch operations."),
		"target": target,
	}}

	return map[string]schema{
		"suspend":    {Type: "boolean", Description: "Stop all writes, such as during an incident. The status then lists the drift."},
		"valuesFrom": list("Secrets and ConfigMaps that hold more values.", reference),
		"patches":    list("Changes to the chart's objects, as in Kustomize.", patch),
	}
}
