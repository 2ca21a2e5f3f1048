package plan

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Part is a group of objects that come and go together. Each object's label names its part.
type Part string

// The parts of an install.
const (
	OperatorPart   Part = "operator"
	MonitoringPart Part = "monitoring"
	OpenShiftPart  Part = "openshift"
)

// Ours selects the objects that install made, and that uninstall may remove.
func Ours(cfg *config.Config) labels.Set {
	return labels.Merge(operator.Labels(cfg), labels.Set{"app.kubernetes.io/managed-by": kube.Manager})
}

// Labels selects the objects of one part.
func (p Plan) Labels(part Part) labels.Set {
	return labels.Merge(Ours(p.Config), labels.Set{"app.kubernetes.io/component": string(part)})
}

// Meta starts an object of one part.
func (p Plan) Meta(part Part, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: p.Labels(part)}
}

const recordAnnotation = kube.Manager + "/install"

// Record is what an install notes on its Subscription, ClusterExtension or Deployment, for the next one to read.
type Record struct {
	Version version.Version `json:"version"`
	request.Settings
}

// Record returns the note of this install.
func (p Plan) Record() Record {
	return Record{Version: p.Target, Settings: p.Settings}
}

// Annotations returns the record as an object carries it.
func (r Record) Annotations() map[string]string {
	text, _ := json.Marshal(r) // it holds nothing that JSON cannot
	return map[string]string{recordAnnotation: string(text)}
}

// ReadRecord reports false for the annotations of an object that this tool did not make.
func ReadRecord(annotations map[string]string) (Record, bool) {
	var r Record
	if json.Unmarshal([]byte(annotations[recordAnnotation]), &r) != nil {
		return Record{}, false
	}
	return r, true
}
