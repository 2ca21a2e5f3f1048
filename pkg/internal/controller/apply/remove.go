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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
)

// Remove deletes those of refs that are still the release's, webhooks first. It returns those that it found, which
// finalizers may hold for a while.
//
// It never deletes a CRD, which would take every object of that kind with it. A release that Helm made lists them.
func (a Applier) Remove(ctx context.Context, refs []object.Ref) (found []object.Ref, err error) {
	for _, ref := range inRemovalOrder(refs) {
		if ref.Kind == "CustomResourceDefinition" {
			continue
		}
		live, err := object.Find(ctx, a.Cluster, ref)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", ref, err)
		}
		if live == nil || !a.Owner.Owns(live) || object.IsKept(live) {
			continue
		}

		if err := Delete(ctx, a.Cluster, live); err != nil {
			return nil, err
		}
		found = append(found, ref)
	}
	return found, nil
}

// Prune is Remove for objects that the chart no longer renders. It spares the data that an install hook has left, such
// as a password that a chart renders only once, and returns those objects.
func (a Applier) Prune(ctx context.Context, refs []object.Ref) (spared []object.Ref, err error) {
	var obsolete []object.Ref
	for _, ref := range refs {
		lasts, err := a.isInstallData(ctx, ref)
		switch {
		case err != nil:
			return nil, fmt.Errorf("reading %s: %w", ref, err)
		case lasts:
			spared = append(spared, ref)
		default:
			obsolete = append(obsolete, ref)
		}
	}
	_, err = a.Remove(ctx, obsolete)
	return spared, err
}

func (a Applier) isInstallData(ctx context.Context, ref object.Ref) (bool, error) {
	if !slices.Contains([]string{"Secret", "ConfigMap", "PersistentVolumeClaim"}, ref.Kind) {
		return false, nil
	}
	live, err := object.Find(ctx, a.Cluster, ref)
	return live != nil && strings.Contains(live.GetAnnotations()[release.HookAnnotation], "install"), err
}

// inRemovalOrder puts the kinds that Helm does not know first, while whatever serves them still runs.
func inRemovalOrder(refs []object.Ref) []object.Ref {
	return slices.SortedStableFunc(slices.Values(refs), func(a, b object.Ref) int {
		return cmp.Compare(slices.Index(releaseutil.UninstallOrder, a.Kind), slices.Index(releaseutil.UninstallOrder, b.Kind))
	})
}

// Delete deletes that very object, with its dependents, and not one that has taken its name since.
func Delete(ctx context.Context, cluster client.Client, live *object.Object) error {
	err := cluster.Delete(ctx, live,
		client.Preconditions{UID: new(live.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s: %w", object.RefOf(live), err)
	}
	return nil
}
