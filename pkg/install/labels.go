package install

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// component is a group of objects that come and go together. Each object's label names its component.
type component string

// The components of an install.
const (
	operatorComponent   component = "operator"
	monitoringComponent component = "monitoring"
	openShiftComponent  component = "openshift"
)

// ownLabels selects the objects that install made, and that uninstall may remove.
func ownLabels(cfg *config.Config) labels.Set {
	return labels.Merge(operator.Labels(cfg), labels.Set{"app.kubernetes.io/managed-by": kube.Manager})
}

// Labels selects the objects of one component.
func (p plan) Labels(c component) labels.Set {
	return labels.Merge(ownLabels(p.Config), labels.Set{"app.kubernetes.io/component": string(c)})
}

// Meta starts an object of one component.
func (p plan) Meta(c component, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: p.Labels(c)}
}

const recordAnnotation = kube.Manager + "/install"

// record is what an install notes on its Subscription, ClusterExtension or Deployment, for the next one to read.
type record struct {
	Version version.Version `json:"version"`
	Settings
}

// Record returns the note of this install.
func (p plan) Record() record {
	return record{Version: p.Target, Settings: p.Settings}
}

// Annotations returns the record as an object carries it.
func (r record) Annotations() map[string]string {
	text, _ := json.Marshal(r) // it holds nothing that JSON cannot
	return map[string]string{recordAnnotation: string(text)}
}

// readRecord reports false for the annotations of an object that this tool did not make.
func readRecord(annotations map[string]string) (record, bool) {
	var r record
	if json.Unmarshal([]byte(annotations[recordAnnotation]), &r) != nil {
		return record{}, false
	}
	return r, true
}
