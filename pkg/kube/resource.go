package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// Resource is the operator's resource, such as Agones. Its spec is the values of a Helm release of the same name.
type Resource struct {
	Header
	Spec   ExactValues `json:"spec"`
	Status struct {
		Conditions         []metav1.Condition                       `json:"conditions"`
		ObservedGeneration int64                                    `json:"observedGeneration"`
		Version            string                                   `json:"version"`
		Drift              []string                                 `json:"drift"`
		Inventory          []struct{ Kind, Namespace, Name string } `json:"inventory"`
	} `json:"status"`
}

// ExactValues keeps integers whole, where encoding/json would round the large ones.
type ExactValues struct{ config.Values }

// UnmarshalJSON reads a mapping of chart values.
func (e *ExactValues) UnmarshalJSON(data []byte) error {
	return kjson.UnmarshalCaseSensitivePreserveInts(data, &e.Values)
}

// Holds returns the condition of that type if it is true, or else nil.
func (r *Resource) Holds(conditionType string) *metav1.Condition {
	condition := meta.FindStatusCondition(r.Status.Conditions, conditionType)
	if condition == nil || condition.Status != metav1.ConditionTrue {
		return nil
	}
	return condition
}

// ReleaseFailure returns what the operator reports to be wrong with the release, or nil.
func (r *Resource) ReleaseFailure() error {
	for _, conditionType := range []string{"ReleaseFailed", "Irreconcilable"} {
		if condition := r.Holds(conditionType); condition != nil {
			return Reason("the resource "+r.Name+" is "+conditionType, condition.Message)
		}
	}
	return nil
}

// Typos says which values of the present spec the operator refuses because nothing reads them. No wait mends that.
func (r *Resource) Typos() string {
	condition := r.Holds("Irreconcilable")
	if condition == nil || condition.Reason != "UnknownValues" || condition.ObservedGeneration != r.Generation {
		return ""
	}
	return condition.Message
}

// Deployed returns the message of the Deployed condition, or "".
func (r *Resource) Deployed() string {
	if condition := r.Holds("Deployed"); condition != nil {
		return strings.TrimSpace(condition.Message)
	}
	return ""
}

// ReportsReadiness is false until an operator has answered, and under one on operator-sdk's runtime, which never does.
func (r *Resource) ReportsReadiness() bool { return r.Status.ObservedGeneration > 0 }

// Ready returns that condition, or an empty one. It is about Status.ObservedGeneration.
func (r *Resource) Ready() metav1.Condition {
	if condition := meta.FindStatusCondition(r.Status.Conditions, "Ready"); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}
