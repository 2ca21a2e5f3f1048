package check

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// file is one file of a bundle. Its document is the first that is not empty.
type file struct {
	document
	// path is relative to the bundle.
	path       string
	data       []byte
	packedSize int64
	// object is the manifest as upstream's validators take it. For a CRD it holds only kind and name.
	object *unstructured.Unstructured
	csv    *v1alpha1.ClusterServiceVersion
	crd    *crd
	notes  []yamldoc.Note
	// unreadable is what no tool gets past, misread what only we do, and mistyped what the API server refuses.
	unreadable, misread, mistyped []Finding
	// further holds the start of each document after the first.
	further []place
}

func loadFile(fsys fs.FS, name, p string, budget *yamldoc.Budget) *file {
	f := &file{document: document{file: shown(name, p)}, path: p}
	if budget.Spent() {
		return f // the file that spent it says so
	}
	if err := f.load(fsys, budget); err != nil {
		f.unreadable = append(f.unreadable, f.line(0).failure(err))
	}
	return f
}

func (f *file) load(fsys fs.FS, budget *yamldoc.Budget) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the Kubernetes libraries cannot process this file: %v", cause)
		}
	}()
	if f.data, err = readFile(fsys, f.path); err != nil {
		return err
	}
	f.packedSize = estimatePacked(f.data)
	for root, err := range budget.Documents(f.data) {
		switch {
		case err != nil && (f.root == nil || yamldoc.IsLimit(err)):
			return err
		case err != nil:
			f.further = append(f.further, f.line(f.line(0).failure(err).Line))
		case f.root == nil:
			f.root = root
		default:
			f.further = append(f.further, f.line(root.Line))
		}
	}
	f.misread = misreading(f.file, f.data, true)
	switch {
	case path.Dir(f.path) != manifestsDir:
		return nil
	case len(f.data) == 0:
		return errors.New("the file is empty")
	case f.root == nil:
		return nil
	}
	if err := f.decode(); err != nil {
		return err
	}
	f.unreadable = append(f.unreadable, f.fatalBareText()...)
	return nil
}

// fatalBareText asks operator-sdk's own decoder about the rare CSV or CRD that has bare text.
// It turns that into a string in most places, but not below an embedded struct or a schema's items.
func (f *file) fatalBareText() []Finding {
	var found []Finding
	for _, n := range f.notes {
		if n.Quirk == yamldoc.BareText {
			found = append(found, bareText(f.document, n, "OLM"))
		}
	}
	var into any = &v1alpha1.ClusterServiceVersion{}
	switch {
	case len(found) == 0 || f.csv == nil && f.crd == nil || len(f.unreadable)+len(f.misread) > 0:
		return nil
	case f.crd != nil:
		into = &crdv1.CustomResourceDefinition{}
	}
	if utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(f.data)).Decode(into) == nil {
		return nil
	}
	return found
}

func (f *file) decode() error {
	var target reflect.Type
	switch kind := f.text("kind"); kind {
	case "":
		return &yamldoc.Error{Line: f.root.Line, Reason: "not a Kubernetes object: it has no kind"}
	case crdKind:
		return f.decodeCRD()
	case csvKind:
		if err := f.decodeCSV(); err != nil {
			return err
		}
		// Converting for this type quotes bare text. Given any, upstream's validators print to stdout.
		target = reflect.TypeOf(f.csv)
	default:
		f.checkTypes(kind)
	}
	data, _, err := yamldoc.Decoder{}.Convert(f.root, target)
	if err != nil {
		return err
	}
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(data); err != nil {
		return &yamldoc.Error{Line: f.at("apiVersion").line, Reason: "apiVersion and kind must be text, such as v1 and Service"}
	}
	f.object = object
	return nil
}

func (f *file) decodeCSV() (err error) {
	// These two decode themselves, so the decoder can neither tell that they are text nor place their errors.
	for _, field := range []string{"version", "release"} {
		node := yamldoc.Get(f.root, "spec", field)
		if node == nil || node.Kind != yaml.ScalarNode {
			continue
		}
		if node.Tag == "!!int" || node.Tag == "!!float" {
			f.unreadable = append(f.unreadable, f.line(node.Line).errorf("OLM reads the bare %s %s as a number, and cannot load the CSV", field, node.Value).
				remedy("Write it in quotes: %q.", node.Value))
			node.Tag, node.Style = "!!str", yaml.DoubleQuotedStyle
		}
		alone := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: field}, node}}
		if _, err := (yamldoc.Decoder{}).Decode(alone, &v1alpha1.ClusterServiceVersionSpec{}); err != nil {
			return &yamldoc.Error{Line: node.Line, Reason: fmt.Sprintf("spec.%s %q is not valid: %v", field, node.Value, err)}
		}
	}
	csv := &v1alpha1.ClusterServiceVersion{}
	if f.notes, err = (yamldoc.Decoder{}).Decode(f.root, csv); err == nil {
		f.csv = csv
	}
	return err
}

var builtInKinds = map[string]reflect.Type{
	"ConfigMap":          reflect.TypeFor[corev1.ConfigMap](),
	"Secret":             reflect.TypeFor[corev1.Secret](),
	"Service":            reflect.TypeFor[corev1.Service](),
	"ServiceAccount":     reflect.TypeFor[corev1.ServiceAccount](),
	"Role":               reflect.TypeFor[rbacv1.Role](),
	"RoleBinding":        reflect.TypeFor[rbacv1.RoleBinding](),
	"ClusterRole":        reflect.TypeFor[rbacv1.ClusterRole](),
	"ClusterRoleBinding": reflect.TypeFor[rbacv1.ClusterRoleBinding](),
}

// checkTypes decodes an object as the API server will. Of other kinds it knows only the metadata.
func (f *file) checkTypes(kind string) {
	var err error
	if typ, known := builtInKinds[kind]; known {
		f.notes, err = yamldoc.Decoder{}.Decode(f.root, reflect.New(typ).Interface())
	} else if metadata := yamldoc.Get(f.root, "metadata"); metadata != nil {
		f.notes, err = yamldoc.Decoder{}.Decode(metadata, &metav1.ObjectMeta{})
	}
	if err != nil {
		f.mistyped = append(f.mistyped, f.line(0).failure(err))
	}
}
