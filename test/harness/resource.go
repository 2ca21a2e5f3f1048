//go:build real

package harness

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// Resource is the operator's resource, without its spec.
type Resource struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		Version            string             `json:"version"`
		Conditions         []metav1.Condition `json:"conditions"`
		Inventory          []Made             `json:"inventory"`
	} `json:"status"`
}

// Made names an object that the operator has made.
type Made struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// ClientFor returns the client of an object whose API is at v1, as all of Agones's and the sample's are.
func (c *Cluster) ClientFor(made Made) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: made.Group, Version: "v1", Kind: made.Kind})
	return c.Dynamic.Resource(resource).Namespace(made.Namespace)
}

// Resource reads the usual resource.
func (c *Cluster) Resource() (*Resource, error) { return c.resourceNamed(c.Product.Name) }

func (c *Cluster) resourceNamed(name string) (*Resource, error) {
	return Get[Resource](c, c.Product.Resources, c.Product.Namespace, name)
}

// CreateResource creates the resource in the namespace that it names.
func (c *Cluster) CreateResource(t testing.TB, resource *unstructured.Unstructured) {
	t.Helper()
	_, err := c.Dynamic.Resource(c.Product.Resources).Namespace(resource.GetNamespace()).Create(t.Context(), resource, metav1.CreateOptions{})
	Check(t, err)
}

// PatchSpec applies a merge patch, in YAML's flow style, to the usual resource's spec.
func (c *Cluster) PatchSpec(t testing.TB, patch string) {
	t.Helper()
	c.Patch(t, c.Product.Resources, c.Product.Namespace, c.Product.Name, "spec: "+patch)
}

// AwaitDeployed waits until the usual resource is Deployed with no failure, and with every word in its message.
func (c *Cluster) AwaitDeployed(t testing.TB, words ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("Deployed with %q", words), func() error {
		resource, err := c.Resource()
		if err != nil {
			return err
		}

		deployed := meta.FindStatusCondition(resource.Status.Conditions, "Deployed")
		if resource.Failure() != nil || !says(deployed, words) {
			return resource.unexpected()
		}
		return nil
	})
}

// AwaitReady waits until the usual resource is Ready at a version, with the spec that it has now.
func (c *Cluster) AwaitReady(t testing.TB, version string) {
	t.Helper()
	Eventually(t, "Ready at "+version, func() error {
		resource, err := c.Resource()
		if err != nil {
			return err
		}

		current := resource.Status.ObservedGeneration == resource.Generation && resource.Status.Version == version
		if !current || !meta.IsStatusConditionTrue(resource.Status.Conditions, "Ready") {
			return resource.unexpected()
		}
		return nil
	})
}

// AwaitNotReady waits until the usual resource's Ready has a reason other than success, and every word in its message.
func (c *Cluster) AwaitNotReady(t testing.TB, reason string, words ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("%s with %q", reason, words), func() error {
		resource, err := c.Resource()
		if err != nil {
			return err
		}

		ready := meta.FindStatusCondition(resource.Status.Conditions, "Ready")
		if ready == nil || ready.Status == metav1.ConditionTrue || ready.Reason != reason || !mentions(ready.Message, words) {
			return resource.unexpected()
		}
		t.Logf("Ready: %s", ready.Message)
		return nil
	})
}

// AwaitCondition waits until a condition of the usual resource is true, with every word in its message.
func (c *Cluster) AwaitCondition(t testing.TB, conditionType string, words ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("%s with %q", conditionType, words), func() error {
		resource, err := c.Resource()
		if err != nil {
			return err
		}

		condition := meta.FindStatusCondition(resource.Status.Conditions, conditionType)
		if !says(condition, words) {
			return resource.unexpected()
		}
		t.Logf("%s: %s", conditionType, condition.Message)
		return nil
	})
}

// AwaitNoCondition waits until the usual resource lacks a condition.
func (c *Cluster) AwaitNoCondition(t testing.TB, conditionType string) {
	t.Helper()
	Eventually(t, "the end of "+conditionType, func() error {
		resource, err := c.Resource()
		if err == nil && meta.FindStatusCondition(resource.Status.Conditions, conditionType) != nil {
			return resource.unexpected()
		}
		return err
	})
}

// Kstatus is what Flux makes of the resource in a namespace.
func (c *Cluster) Kstatus(t testing.TB, namespace string) status.Status {
	t.Helper()
	resource, err := c.Dynamic.Resource(c.Product.Resources).Namespace(namespace).Get(t.Context(), c.Product.Name, metav1.GetOptions{})
	Check(t, err)
	result, err := status.Compute(resource)
	Check(t, err)
	return result.Status
}

// AwaitFailure waits until a resource in the operator's namespace reports a failure with every word in its message.
func (c *Cluster) AwaitFailure(t testing.TB, name string, words ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("a failure with %q", words), func() error {
		resource, err := c.resourceNamed(name)
		if err != nil {
			return err
		}

		failure := resource.Failure()
		if !says(failure, words) {
			return resource.unexpected()
		}
		t.Logf("%s: %s", failure.Type, failure.Message)
		return nil
	})
}

func (r *Resource) unexpected() error {
	var conditions []string
	for _, c := range r.Status.Conditions {
		conditions = append(conditions, fmt.Sprintf("%s=%s %.500q", c.Type, c.Status, c.Message))
	}
	return fmt.Errorf("the conditions are %s", strings.Join(conditions, ", "))
}

// Failure returns the condition that reports one, or nil.
func (r *Resource) Failure() *metav1.Condition {
	if irreconcilable := meta.FindStatusCondition(r.Status.Conditions, "Irreconcilable"); irreconcilable != nil {
		return irreconcilable
	}
	return meta.FindStatusCondition(r.Status.Conditions, "ReleaseFailed")
}

func says(condition *metav1.Condition, words []string) bool {
	return condition != nil && condition.Status == metav1.ConditionTrue && mentions(condition.Message, words)
}

func mentions(message string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(message, word) {
			return false
		}
	}
	return true
}

// DeleteResource deletes a resource in the operator's namespace, and waits until it is gone.
func (c *Cluster) DeleteResource(t testing.TB, name string) {
	t.Helper()
	Check(t, c.Dynamic.Resource(c.Product.Resources).Namespace(c.Product.Namespace).Delete(t.Context(), name, metav1.DeleteOptions{}))
	Eventually(t, "the removal to finish", func() error {
		return Gone(c.resourceNamed(name))
	})
}
