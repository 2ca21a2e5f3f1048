package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/guard"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// removeWorkloads comes after the release, so that no controller makes new objects and no webhook is in the way.
func removeWorkloads(ctx context.Context, cluster kube.Cluster, workloads []workload, say func(string)) error {
	for _, w := range workloads {
		err := cluster.Waiter.Until(ctx, "the "+w.api.Resource+" to go", func() error {
			return sweep(ctx, cluster, w.api)
		})
		if err != nil {
			return err
		}

		if w.count > 0 {
			say("Deleted the " + w.String())
		}
	}
	return nil
}

// sweep deletes every object of a kind. It returns nil only if there was none.
func sweep(ctx context.Context, cluster kube.Cluster, api kube.API) error {
	left, err := kube.List[kube.Header](ctx, cluster.Reader, api.Everywhere())
	if err != nil || len(left) == 0 {
		return err
	}

	for _, object := range left {
		err := deleteOrphan(ctx, cluster.Writer, api, object)
		if kube.IgnoreNotFound(err) != nil {
			return err
		}
	}

	first := left[0]
	state := fmt.Sprintf("%d are left, such as %s/%s", len(left), first.Namespace, first.Name)
	return kube.Reason(state, strings.Join(first.Finalizers, ", "))
}

// deleteOrphan deletes an object whose controller is gone. It takes off that controller's finalizers, and no other's;
// Kubernetes collects the pods.
func deleteOrphan(ctx context.Context, cluster kube.Writer, api kube.API, object kube.Header) error {
	ref := api.Named(object.Namespace, object.Name)
	foreign := slices.DeleteFunc(slices.Clone(object.Finalizers), func(finalizer string) bool {
		domain, _, _ := strings.Cut(finalizer, "/")
		return domain == api.Group
	})

	if len(foreign) < len(object.Finalizers) {
		metadata := kube.Fields{"finalizers": foreign, "resourceVersion": object.ResourceVersion}
		if err := cluster.Patch(ctx, ref, kube.Fields{"metadata": metadata}); err != nil {
			return err
		}
	}
	return cluster.Delete(ctx, ref)
}

// removeKept removes what the operator has left behind for the workloads.
func removeKept(ctx context.Context, cluster kube.Cluster, cfg *config.Config) error {
	var errs []error
	for _, api := range []kube.API{kube.ServiceAccounts, kube.RoleBindings, kube.Roles, kube.ClusterRoleBindings, kube.ClusterRoles} {
		errs = append(errs, cluster.DeleteAll(ctx, api.Everywhere().Labelled(guard.KeptLabel+"="+cfg.Chart.Name)))
	}
	for _, api := range []kube.API{kube.AdmissionBindings, kube.AdmissionPolicies} {
		errs = append(errs, cluster.Writer.Delete(ctx, api.Named("", cfg.Package)))
	}
	return errors.Join(errs...)
}

// removeCRDs removes the chart's and the operator's own.
func removeCRDs(ctx context.Context, cluster kube.Cluster, cfg *config.Config) error {
	own := kube.OwnAPI(cfg).GroupResource().String()
	names := append(slices.Clone(cfg.Install.CRDs), own)

	for _, name := range names {
		definition := kube.CRDs.Named("", name)
		allowed := kube.Fields{"metadata": kube.Fields{"annotations": kube.Fields{guard.AllowDeletion: "true"}}}
		if err := kube.IgnoreNotFound(cluster.Writer.Patch(ctx, definition, allowed)); err != nil {
			return err
		}
		if err := cluster.Writer.Delete(ctx, definition); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := cluster.AwaitGone(ctx, kube.CRDs.Named("", name)); err != nil {
			return err
		}
	}
	return nil
}
