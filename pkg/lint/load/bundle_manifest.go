package load

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// decoder needs no setting for any type but a CRD.
var decoder yamldoc.Decoder

func (f *File) decodeManifest(cache *Cache) error {
	switch kind := f.Text("kind"); kind {
	case "":
		return &yamldoc.Error{Line: f.Root.Line, Reason: "not a Kubernetes object: it has no kind"}
	case crdKind:
		return f.decodeCRD(cache)
	case v1alpha1.ClusterServiceVersionKind:
		return f.decodeCSV()
	default:
		f.decodeTyped(kind)
		return f.decodeObject(nil)
	}
}

// decodeObject fills in Object. Given the object's Go type, it quotes the bare text in it.
func (f *File) decodeObject(typ reflect.Type) error {
	data, _, err := decoder.Convert(f.Root, typ)
	if err != nil {
		return err
	}

	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(data); err != nil {
		return &yamldoc.Error{Line: f.At("apiVersion").Line, Reason: "apiVersion and kind must be text, such as v1 and Service"}
	}
	f.Object = object
	return nil
}

func (f *File) decodeCSV() error {
	for _, field := range []string{"version", "release"} {
		if err := f.checkVersionField(field); err != nil {
			return err
		}
	}

	csv := &v1alpha1.ClusterServiceVersion{}
	notes, err := decoder.Decode(f.Root, csv)
	f.Notes = notes
	if err != nil {
		return err
	}
	f.csv = csv

	// Given bare text, operator-framework's validators print to stdout.
	if err := f.decodeObject(reflect.TypeOf(csv)); err != nil {
		return err
	}
	f.refuseBareText(&v1alpha1.ClusterServiceVersion{})
	return nil
}

// checkVersionField is for the fields of a CSV's spec that decode themselves,
// so that the decoder can neither tell that they are text nor place their errors.
func (f *File) checkVersionField(field string) error {
	node := yamldoc.Get(f.Root, "spec", field)
	if node == nil || node.Kind != yaml.ScalarNode {
		return nil
	}

	if node.Tag == "!!int" || node.Tag == "!!float" {
		fault := f.Line(node.Line).Errorf("OLM reads the bare %s %s as a number, and cannot load the CSV", field, node.Value)
		f.Unreadable = append(f.Unreadable, fault.WithRemedy(quoteRemedy, node.Value))
		quote(node)
	}

	key := &yaml.Node{Kind: yaml.ScalarNode, Value: field}
	alone := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, node}}
	if _, err := decoder.Decode(alone, &v1alpha1.ClusterServiceVersionSpec{}); err != nil {
		return &yamldoc.Error{Line: node.Line, Reason: fmt.Sprintf("spec.%s %q is not valid: %v", field, node.Value, err)}
	}
	return nil
}

// refuseBareText asks operator-sdk's own decoder about the rare CSV or CRD that has bare text.
// It turns that into a string in most places, but not below an embedded struct or a schema's items.
func (f *File) refuseBareText(into any) {
	var bare []finding.Finding
	for _, n := range f.Notes {
		if n.Quirk == yamldoc.BareText {
			bare = append(bare, f.BareText(n, "OLM"))
		}
	}

	failsAnyway := len(f.Unreadable) > 0 || len(f.Misread) > 0
	if len(bare) == 0 || failsAnyway {
		return
	}
	if err := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(f.Data)).Decode(into); err != nil {
		f.Unreadable = bare
	}
}

func (f *File) decodeCRD(cache *Cache) error {
	c, notes, err := cache.parseCRDQuickly(f.Document)
	f.Notes = notes
	if err != nil {
		return err
	}
	c.Source = f
	f.crd = c

	f.Object = &unstructured.Unstructured{}
	f.Object.SetAPIVersion(f.Text("apiVersion"))
	f.Object.SetKind(crdKind)
	f.Object.SetName(c.Name)

	f.refuseBareText(&crdv1.CustomResourceDefinition{})
	return nil
}
