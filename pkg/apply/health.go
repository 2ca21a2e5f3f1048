package apply

import (
	"cmp"
	"fmt"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Awaited names a live object and what it lacks, or gives nothing if it is ready.
func Awaited(live *Object) string {
	lack := lackOf(live)
	if lack == "" {
		return ""
	}
	return fmt.Sprintf("%s (%s)", RefOf(live), lack)
}

// Patience is how long a live object may go without progress before it counts as stuck. It is zero for one that has failed.
func Patience(live *Object) time.Duration {
	if result, err := status.Compute(live); err == nil && result.Status == status.FailedStatus {
		return 0
	}
	const usualSeconds = 600
	seconds, _, _ := unstructured.NestedInt64(live.Object, "spec", "progressDeadlineSeconds")
	return time.Duration(cmp.Or(seconds, usualSeconds)) * time.Second
}

func lackOf(live *Object) string {
	if live.GetKind() == "APIService" {
		return unavailability(live)
	}

	result, err := status.Compute(live)
	if err != nil {
		return err.Error()
	}
	if result.Status == status.CurrentStatus {
		return ""
	}
	// This one says why no pod appears, such as a quota or an admission policy.
	if failure := conditionOf(live, "ReplicaFailure"); failure.Status == "True" {
		return result.Message + ": " + failure.Message
	}
	return result.Message
}

func unavailability(apiService *Object) string {
	available := conditionOf(apiService, "Available")
	switch available.Status {
	case "True":
		return ""
	case "":
		return "not checked yet"
	default:
		// The message has the address of a pod, which differs from one try to the next.
		return "not available: " + available.Reason
	}
}

// conditionOf returns an object's condition of a type, or the zero condition.
func conditionOf(live *Object, conditionType string) status.BasicCondition {
	conditioned, err := status.GetObjectWithConditions(live.Object)
	if err != nil {
		return status.BasicCondition{}
	}
	for _, condition := range conditioned.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return status.BasicCondition{}
}
