//go:build real

package harness

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// The names are spelled out, not read from the config, because they are the public interface.
const (
	Package   = "agones-operator"
	Namespace = "agones-system"
	// Name is the usual name of the Agones resource.
	Name = "agones"
)

// The custom resources that the tests read.
var (
	AgonesResources = schema.GroupVersionResource{Group: "charts.agones.dev", Version: "v1alpha1", Resource: "agones"}
	Fleets          = schema.GroupVersionResource{Group: "agones.dev", Version: "v1", Resource: "fleets"}
	GameServers     = Fleets.GroupVersion().WithResource("gameservers")
)

// Agones is the operator's resource, without its spec.
type Agones struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// NewAgones returns a resource with a spec that is written as YAML, or with none if that is empty.
func NewAgones(t testing.TB, spec string) *unstructured.Unstructured {
	t.Helper()
	resource := &unstructured.Unstructured{}
	resource.SetGroupVersionKind(AgonesResources.GroupVersion().WithKind("Agones"))
	resource.SetName(Name)
	resource.SetNamespace(Namespace)

	if spec != "" {
		var values any
		Check(t, yaml.Unmarshal([]byte(spec), &values))
		resource.Object["spec"] = values
	}
	return resource
}

// CreateAgones creates the resource in the namespace that it names.
func (c *Cluster) CreateAgones(t testing.TB, resource *unstructured.Unstructured) {
	t.Helper()
	_, err := c.Dynamic.Resource(AgonesResources).Namespace(resource.GetNamespace()).Create(t.Context(), resource, metav1.CreateOptions{})
	Check(t, err)
}

// PatchSpec applies a merge patch, in YAML's flow style, to the usual resource's spec.
func (c *Cluster) PatchSpec(t testing.TB, patch string) {
	t.Helper()
	c.Patch(t, AgonesResources, Namespace, Name, "spec: "+patch)
}

// AwaitDeployed waits until the usual resource is Deployed with no failure, and with every word in its message.
func (c *Cluster) AwaitDeployed(t testing.TB, words ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("Deployed with %q", words), func() error {
		resource, err := Get[Agones](c, AgonesResources, Namespace, Name)
		if err != nil {
			return err
		}

		deployed := meta.FindStatusCondition(resource.Status.Conditions, "Deployed")
		if resource.failure() != nil || !says(deployed, words) {
			return resource.unexpected()
		}
		return nil
	})
}

// AwaitFailure waits until a resource in the operator's namespace reports a failure with every word in its message.
func (c *Cluster) AwaitFailure(t testing.TB, name string, words ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("a failure with %q", words), func() error {
		resource, err := Get[Agones](c, AgonesResources, Namespace, name)
		if err != nil {
			return err
		}

		failure := resource.failure()
		if !says(failure, words) {
			return resource.unexpected()
		}
		t.Logf("%s: %s", failure.Type, failure.Message)
		return nil
	})
}

func (a *Agones) unexpected() error {
	var conditions []string
	for _, c := range a.Status.Conditions {
		conditions = append(conditions, fmt.Sprintf("%s=%s %.500q", c.Type, c.Status, c.Message))
	}
	return fmt.Errorf("the conditions are %s", strings.Join(conditions, ", "))
}

func (a *Agones) failure() *metav1.Condition {
	if irreconcilable := meta.FindStatusCondition(a.Status.Conditions, "Irreconcilable"); irreconcilable != nil {
		return irreconcilable
	}
	return meta.FindStatusCondition(a.Status.Conditions, "ReleaseFailed")
}

func says(condition *metav1.Condition, words []string) bool {
	if condition == nil || condition.Status != metav1.ConditionTrue {
		return false
	}
	for _, word := range words {
		if !strings.Contains(condition.Message, word) {
			return false
		}
	}
	return true
}

// DeleteAgones deletes a resource in the operator's namespace, and waits until it is gone.
func (c *Cluster) DeleteAgones(t testing.TB, name string) {
	t.Helper()
	Check(t, c.Dynamic.Resource(AgonesResources).Namespace(Namespace).Delete(t.Context(), name, metav1.DeleteOptions{}))
	Eventually(t, "the removal to finish", func() error {
		return Gone(Get[Agones](c, AgonesResources, Namespace, name))
	})
}
