package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/guard"
)

// Remove deletes those of refs that are still the release's, webhooks first. It returns those that it found, which
// finalizers may hold for a while.
func (a Applier) Remove(ctx context.Context, refs []Ref) (found []Ref, err error) {
	found, _, err = a.removeUnless(ctx, refs, func(*Object) bool { return false })
	return found, err
}

// Prune is Remove for objects that the chart no longer renders. As under Helm, what a hook has made stays. Prune returns
// the part of that which Uninstall will delete.
func (a Applier) Prune(ctx context.Context, refs []Ref) (left []Ref, err error) {
	_, hooks, err := a.removeUnless(ctx, refs, IsHook)
	return RefsOf(slices.DeleteFunc(hooks, outlivesRelease)), err
}

// Prunable returns the objects that Prune would delete.
func (a Applier) Prunable(ctx context.Context, refs []Ref) ([]*Object, error) {
	var found []*Object
	_, _, err := a.removeUnless(ctx, refs, func(live *Object) bool {
		if !IsHook(live) {
			found = append(found, live)
		}
		return true
	})
	return found, err
}

// Uninstall is Remove for a release that is being deleted.
func (a Applier) Uninstall(ctx context.Context, refs []Ref) (found []Ref, err error) {
	found, _, err = a.removeUnless(ctx, refs, outlivesRelease)
	return found, err
}

// Leave marks objects that stay when their release goes, so that the next release may take them over.
func (a Applier) Leave(ctx context.Context, refs []Ref) error {
	mark := fmt.Appendf(nil, `{"metadata": {"labels": {%q: %q}, "ownerReferences": null}}`, guard.KeptLabel, a.Owner.Chart)
	for _, ref := range refs {
		live, err := Find(ctx, a.Cluster, ref)
		if err == nil && live != nil && a.Owner.Owns(live) {
			err = a.Cluster.Patch(ctx, live, client.RawPatch(types.MergePatchType, mark))
		}
		if err != nil {
			return fmt.Errorf("keeping %s: %w", ref, err)
		}
	}
	return nil
}

// outlivesRelease reports whether a hook may have made an object to last, such as a claim or a password. Helm leaves
// all that hooks make. What only runs a hook is cleared away here, so that no permissions stay behind.
func outlivesRelease(live *Object) bool {
	switch live.GetKind() {
	case "Job", "Pod", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding":
		return false
	case "ConfigMap":
		events := live.GetAnnotations()[release.HookAnnotation]
		return strings.Contains(events, "install") || strings.Contains(events, "upgrade")
	}
	return IsHook(live)
}

// removeUnless never deletes a CRD, which would take every object of that kind with it. A release that Helm made lists them.
func (a Applier) removeUnless(ctx context.Context, refs []Ref, stays func(*Object) bool) (deleted []Ref, spared []*Object, err error) {
	for _, ref := range inRemovalOrder(refs) {
		if ref.Kind == "CustomResourceDefinition" {
			continue
		}
		live, err := Find(ctx, a.Cluster, ref)
		if err != nil {
			return nil, nil, fmt.Errorf("reading %s: %w", ref, err)
		}

		switch {
		case live == nil || !a.Owner.Owns(live) || IsKept(live):
		case stays(live):
			spared = append(spared, live)
		default:
			if err := Delete(ctx, a.Cluster, live); err != nil {
				return nil, nil, err
			}
			deleted = append(deleted, ref)
		}
	}
	return deleted, spared, nil
}

// inRemovalOrder puts the kinds that Helm does not know first, while whatever serves them still runs.
func inRemovalOrder(refs []Ref) []Ref {
	return slices.SortedStableFunc(slices.Values(refs), func(a, b Ref) int {
		return cmp.Compare(slices.Index(releaseutil.UninstallOrder, a.Kind), slices.Index(releaseutil.UninstallOrder, b.Kind))
	})
}

// Delete deletes that very object, with its dependents, and not one that has taken its name since.
func Delete(ctx context.Context, cluster client.Client, live *Object) error {
	err := cluster.Delete(ctx, live,
		client.Preconditions{UID: new(live.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s: %w", RefOf(live), err)
	}
	return nil
}
