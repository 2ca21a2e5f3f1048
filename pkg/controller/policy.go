package controller

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/guard"
)

// keepPolicy has the admission policy guard every release but that of the resource which is leaving. After the last, it
// stays if the chart's CRDs have objects. Kubernetes has such policies from 1.30.
func (e environment) keepPolicy(ctx context.Context, leaving types.UID) error {
	err := e.syncPolicy(ctx, leaving)
	if err == nil || meta.IsNoMatchError(err) {
		return nil
	}
	return fmt.Errorf("keeping the admission policy: %w", err)
}

func (e environment) syncPolicy(ctx context.Context, leaving types.UID) error {
	policy, err := e.policyWithout(ctx, leaving)
	if err != nil {
		return err
	}

	// With no release, a policy is never made, but one that is there stays for the users' objects.
	hasRelease, user := len(policy.Namespaces) > 0, ""
	if !hasRelease {
		user, err = e.crdInUse(ctx, metav1.NamespaceAll)
		if err != nil {
			return err
		}
	}

	for _, typed := range []any{policy.Definition(), policy.Binding()} {
		fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // these types hold nothing that JSON cannot
		delete(fields, "status")
		desired := &apply.Object{Object: fields}

		live, err := apply.Live(ctx, e.cluster, desired)
		switch {
		case err != nil, live == nil && !hasRelease:
		case !hasRelease && user == "":
			err = apply.Delete(ctx, e.cluster, live)
		case live == nil || !holds(live.Object["spec"], fields["spec"]):
			// Server-side apply creates an object under its name, so the operator needs no permission over other policies.
			err = e.cluster.Apply(ctx, client.ApplyConfigurationFromUnstructured(desired), client.FieldOwner("agones-olm"), client.ForceOwnership)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e environment) policyWithout(ctx context.Context, leaving types.UID) (guard.Policy, error) {
	mapping, err := e.cluster.RESTMapper().RESTMapping(e.kind().GroupKind())
	if err != nil {
		return guard.Policy{}, err
	}
	policy := guard.Policy{Name: e.Chart.Settings.Package, Kind: e.kind().Kind, CRDs: []string{mapping.Resource.GroupResource().String()}}
	for _, crd := range e.Chart.Settings.CRDs {
		policy.CRDs = append(policy.CRDs, crd.Name)
	}

	// Every namespace counts, so that an operator in another one comes to the same policy.
	resources, err := apply.ListMetadata(ctx, e.cluster, e.kind())
	for _, r := range resources {
		if r.UID != leaving && slices.Contains(r.Finalizers, finalizer) {
			policy.Namespaces = append(policy.Namespaces, r.Namespace)
		}
	}
	slices.Sort(policy.Namespaces)
	policy.Namespaces = slices.Compact(policy.Namespaces)
	return policy, err
}

// holds reports whether live is desired, apart from fields that the server has filled in.
func holds(live, desired any) bool {
	switch desired := desired.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range desired {
			if !holds(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, desired, holds)
	}
	return live == desired
}
