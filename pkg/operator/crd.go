package operator

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
)

type schema = apiextensionsv1.JSONSchemaProps

// unclaimed is the status of a resource that no operator has written to. The controller overwrites this condition first.
const unclaimed = `{"conditions":[{"type":"Initialized","status":"False","reason":"NotWatched","message":` +
	`"No operator has picked this resource up. By default the operator watches only its own namespace: ` +
	`create the resource there, and check that the operator is running."}]}`

// CRD returns the definition of the operator's resource. It is the same for every chart version,
// because OLM v1 refuses an upgrade that drops a field.
func CRD(cfg *config.Config) *apiextensionsv1.CustomResourceDefinition {
	api := cfg.API
	// A resource with no spec asks for the chart's defaults.
	spec := schema{
		Type: "object", Description: "Values of the Helm chart. Values that are not described here work too.",
		XPreserveUnknownFields: new(true), Default: &apiextensionsv1.JSON{Raw: []byte("{}")},
	}
	for _, field := range Fields(cfg) {
		spec = withField(spec, strings.Split(field.Path, "."), field)
	}
	// Scorecard wants each key of the example declared. One that api.fields does not type takes any value.
	for key := range api.Example {
		if _, declared := spec.Properties[key]; !declared {
			spec.Properties[key] = schema{Description: "The chart's value " + key + ".", Nullable: true, XPreserveUnknownFields: new(true)}
		}
	}
	return &apiextensionsv1.CustomResourceDefinition{
		TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{
			Name: api.Plural + "." + api.Group,
			// Without this, OLM v1 deletes the CRD with its extension, and so the resource with its release.
			Annotations: map[string]string{"helm.sh/resource-policy": "keep"},
		},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: api.Group, Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{
				Kind: api.Kind, ListKind: api.Kind + "List", Plural: api.Plural, Singular: strings.ToLower(api.Kind),
			},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: api.Version, Served: true, Storage: true, AdditionalPrinterColumns: columns(),
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &schema{
					Type: "object", Description: api.Description,
					Properties: map[string]schema{
						"apiVersion": {Type: "string"}, "kind": {Type: "string"}, "metadata": {Type: "object"},
						"spec": spec, "status": status(),
					},
				}},
			}},
		},
	}
}

// withField adds a field under parent. Each is nullable, because null is how Helm removes a default.
func withField(parent schema, path []string, field config.Field) schema {
	child, found := parent.Properties[path[0]]
	if !found {
		child = schema{Type: "object", Nullable: true, XPreserveUnknownFields: new(true)}
	}
	switch {
	case len(path) > 1:
		child = withField(child, path[1:], field)
	case field.Type == "object":
		child.Description = field.Description
	case field.Type == "strings":
		items := &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &schema{Type: "string", Pattern: field.Pattern}}
		child = schema{Type: "array", Nullable: true, Description: field.Description, Items: items}
	default:
		child = schema{Type: field.Type, Nullable: true, Description: field.Description, Pattern: field.Pattern}
	}
	if parent.Properties == nil {
		parent.Properties = map[string]schema{}
	}
	parent.Properties[path[0]] = child
	return parent
}

func status() schema {
	text := func(description string) schema { return schema{Type: "string", Description: description} }
	generation := func(description string) schema {
		return schema{Type: "integer", Format: "int64", Description: description}
	}
	list := func(description string, item schema) schema {
		return schema{Type: "array", Description: description, Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
	}

	condition := schema{Type: "object", Properties: map[string]schema{
		"type":               text("Initialized, Deployed, Ready, ReleaseFailed, Irreconcilable or GrantsMissing."),
		"status":             text("True, False or Unknown."),
		"reason":             text("The cause, in one word."),
		"message":            text("For Deployed: the chart's version, a digest of the values, and whether a delete hook is armed."),
		"lastTransitionTime": {Type: "string", Format: "date-time", Nullable: true, Description: "When the status last changed."},
		"observedGeneration": generation("The generation of the spec that the condition is about."),
	}}
	made := schema{Type: "object", Properties: map[string]schema{
		"group": {Type: "string"}, "kind": {Type: "string"}, "namespace": {Type: "string"}, "name": {Type: "string"},
	}}
	return schema{
		Type: "object", Description: "State of the Helm release.", Default: &apiextensionsv1.JSON{Raw: []byte(unclaimed)},
		Properties: map[string]schema{
			"conditions":         list("What the operator last saw.", condition),
			"observedGeneration": generation("The generation of the spec that Ready is about."),
			"version":            text("The version of the chart that is deployed."),
			"inventory":          list("The objects that go when this resource is deleted.", made),
			"grants":             text("On OpenShift, the objects that an administrator has yet to apply. The condition GrantsMissing says how."),
			"deployedRelease":    {Type: "object", Description: "The Helm release.", Properties: map[string]schema{"name": text("Its name.")}},
		},
	}
}

func columns() []apiextensionsv1.CustomResourceColumnDefinition {
	column := func(name, condition, field string) apiextensionsv1.CustomResourceColumnDefinition {
		return apiextensionsv1.CustomResourceColumnDefinition{
			Name: name, Type: "string", JSONPath: `.status.conditions[?(@.type=="` + condition + `")].` + field,
		}
	}
	return []apiextensionsv1.CustomResourceColumnDefinition{
		{Name: "Version", Type: "string", JSONPath: ".status.version"}, column("Ready", "Ready", "status"),
		column("Watched", "Initialized", "status"), column("Deployed", "Deployed", "status"),
		column("Failed", "ReleaseFailed", "reason"), column("Stuck", "Irreconcilable", "reason"),
		column("Release", "Deployed", "message"),
		{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"},
	}
}

// Resource returns the operator's resource with the given values, under its usual name and namespace.
func Resource(cfg *config.Config, values config.Values) *unstructured.Unstructured {
	r := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any(values.Merged(nil))}}
	r.SetAPIVersion(cfg.API.Group + "/" + cfg.API.Version)
	r.SetKind(cfg.API.Kind)
	r.SetName(cfg.Chart.Name)
	r.SetNamespace(cfg.API.Namespace)
	return r
}
