//go:build real

package validate

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var listIndex = regexp.MustCompile(`\[[^\]]*\]`)

// valueAt makes a value with something at the path. It asks the schema only where a list or a map has to go,
// since a descriptor need not say.
func valueAt(s *crdv1.JSONSchemaProps, path []string) any {
	switch {
	case len(path) == 0:
		return nil
	case s == nil:
		return map[string]any{path[0]: valueAt(nil, path[1:])}
	case s.Items != nil:
		return []any{valueAt(s.Items.Schema, path)}
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		if _, isField := s.AdditionalProperties.Schema.Properties[path[0]]; !isField {
			path = path[1:]
		}
		return map[string]any{"key": valueAt(s.AdditionalProperties.Schema, path)}
	}

	next := s.Properties[path[0]]
	return map[string]any{path[0]: valueAt(&next, path[1:])}
}

// probeDescriptors sends the server a resource with each described field set, and compares its verdict with ours.
// It returns, for each descriptor, whether the server knows its field.
func (b publishedBundle) probeDescriptors(t *testing.T, usable map[schema.GroupKind]string) []bool {
	t.Helper()
	var verdicts []bool
	for _, owned := range b.CSV.Spec.CustomResourceDefinitions.Owned {
		i := slices.IndexFunc(b.V1CRDs, func(crd *crdv1.CustomResourceDefinition) bool { return crd.Name == owned.Name })
		if i < 0 {
			continue
		}
		crd := b.V1CRDs[i].Spec
		v := slices.IndexFunc(crd.Versions, func(v crdv1.CustomResourceDefinitionVersion) bool { return v.Name == owned.Version && v.Served })
		if v < 0 || usable[schema.GroupKind{Group: crd.Group, Kind: crd.Names.Kind}] == "" {
			continue
		}

		probe := func(section, path string) {
			steps := strings.FieldsFunc(section+"."+listIndex.ReplaceAllString(path, ""), func(c rune) bool { return c == '.' })
			object := valueAt(crd.Versions[v].Schema.OpenAPIV3Schema, steps).(map[string]any)
			object["apiVersion"], object["kind"] = crd.Group+"/"+owned.Version, crd.Names.Kind
			object["metadata"] = map[string]any{"name": "probe"}
			known := !strings.Contains(strictComplaint(t, crd, owned.Version, object), "unknown field")

			ours := fmt.Sprintf("the %s descriptor %q points at nothing: the schema of %s ", section, path, owned.Name)
			if known == slices.ContainsFunc(b.findings, func(f finding.Finding) bool { return strings.HasPrefix(f.Message, ours) }) {
				t.Errorf("%s: that the server knows %s.%s of %s is %v, and we disagree", b.Name, section, path, owned.Name, known)
			}
			verdicts = append(verdicts, known)
		}
		for _, d := range owned.SpecDescriptors {
			probe("spec", d.Path)
		}
		for _, d := range owned.StatusDescriptors {
			probe("status", d.Path)
		}
	}
	return verdicts
}

// strictComplaint is what the server says to a dry run in which unknown fields are errors. Those come before any other.
func strictComplaint(t *testing.T, crd crdv1.CustomResourceDefinitionSpec, version string, object map[string]any) string {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	fixture.Must(t, err)
	config.WarningHandler = rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	fixture.Must(t, err)

	namespace := ""
	if crd.Scope == crdv1.NamespaceScoped {
		namespace = "default"
	}
	resource := client.Resource(schema.GroupVersionResource{Group: crd.Group, Version: version, Resource: crd.Names.Plural})
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}
	_, err = resource.Namespace(namespace).Create(t.Context(), &unstructured.Unstructured{Object: object}, options)
	return fmt.Sprint(err)
}
