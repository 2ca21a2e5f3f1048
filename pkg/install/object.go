package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/manifest"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

const (
	manager   = "agones-olm"
	partLabel = "app.kubernetes.io/component"
)

// The parts that come and go on their own. Each object's label names its part.
const (
	operatorPart   = "operator"
	monitoringPart = "monitoring"
	openShiftPart  = "openshift"
)

// object is one thing to apply or print.
type object struct {
	api
	namespace, name string
	// content is a typed value, or a CRD's text.
	content any
}

// header starts an object of a type that no module in our dependencies defines.
type header struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
}

// withSpec is such an object whole.
type withSpec[S any] struct {
	header
	Spec S `json:"spec"`
}

func newObject(a api, content metav1.Object) object {
	return object{a, content.GetNamespace(), content.GetName(), content}
}

func (o object) String() string { return o.kind + " " + path.Join(o.namespace, o.name) }

// yaml gives the text that is both printed and applied.
func (o object) yaml() ([]byte, error) {
	if text, isText := o.content.([]byte); isText {
		return append(bytes.Clone(bytes.TrimPrefix(bytes.TrimSpace(text), []byte("---\n"))), '\n'), nil
	}
	data, err := json.Marshal(o.content)
	var fields map[string]any
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err = decoder.Decode(&fields)
	}
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", o, err)
	}
	fields["apiVersion"], fields["kind"] = o.GroupVersion().String(), o.kind
	return manifest.Marshal(fields)
}

func render(objects []object) ([]byte, error) {
	var out []byte
	for _, o := range objects {
		text, err := o.yaml()
		if err != nil {
			return nil, err
		}
		out = append(append(out, "---\n"...), text...)
	}
	return out, nil
}

// ours selects the objects that install made, and that uninstall may remove.
func ours(cfg *config.Config) labels.Set {
	return labels.Merge(operator.Labels(cfg), labels.Set{"app.kubernetes.io/managed-by": manager})
}

func partOf(cfg *config.Config, part string) labels.Set {
	return labels.Merge(ours(cfg), labels.Set{partLabel: part})
}

func (p *plan) meta(part, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: partOf(p.Config, part)}
}
