package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// Conditioned is any object that reports conditions.
type Conditioned struct {
	Header
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// Resource is the operator's resource, such as Agones. Its spec is the values of a Helm release of the same name.
type Resource struct {
	Conditioned
	Spec ExactValues `json:"spec"`
}

// ExactValues keeps integers whole, where encoding/json would round the large ones.
type ExactValues struct{ config.Values }

// UnmarshalJSON reads a mapping of chart values.
func (e *ExactValues) UnmarshalJSON(data []byte) error {
	return kjson.UnmarshalCaseSensitivePreserveInts(data, &e.Values)
}

// Holds returns the condition of that type if it is true, or else nil.
func (c *Conditioned) Holds(conditionType string) *metav1.Condition {
	condition := meta.FindStatusCondition(c.Status.Conditions, conditionType)
	if condition == nil || condition.Status != metav1.ConditionTrue {
		return nil
	}
	return condition
}

// ReleaseFailure returns what the operator reports to be wrong with the object's release, or nil.
func (c *Conditioned) ReleaseFailure() error {
	for _, conditionType := range []string{"ReleaseFailed", "Irreconcilable"} {
		if condition := c.Holds(conditionType); condition != nil {
			return Reason("the resource "+c.Name+" is "+conditionType, condition.Message)
		}
	}
	return nil
}

// Deployed returns the message of the Deployed condition, or "".
func (r *Resource) Deployed() string {
	if condition := r.Holds("Deployed"); condition != nil {
		return strings.TrimSpace(condition.Message)
	}
	return ""
}
