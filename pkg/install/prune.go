package install

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
)

// deleteAll deletes what a selector finds, other than the objects in keep.
func (c *Cluster) deleteAll(ctx context.Context, a api, namespace, selector string, keep []object) error {
	found, err := list[header](ctx, c, a, namespace, selector)
	for _, h := range found {
		if slices.ContainsFunc(keep, func(o object) bool { return o.api == a && o.namespace == h.Namespace && o.name == h.Name }) {
			continue
		}
		if err := c.delete(ctx, a, h.Namespace, h.Name); err != nil {
			return err
		}
	}
	return err
}

// prune deletes the objects that carry the labels, other than those in keep. The Deployment goes before its rights.
func (c *Cluster) prune(ctx context.Context, marks labels.Set, namespace string, keep []object) error {
	for _, kind := range []struct {
		api
		namespace string
		// optional kinds may be closed to someone who never made any.
		optional bool
	}{
		{deployments, namespace, false}, {services, namespace, false}, {serviceMonitors, namespace, true}, {prometheusRules, namespace, true},
		{secrets, namespace, false}, {serviceAccounts, namespace, false}, {roleBindings, "", false}, {roles, namespace, false},
		{clusterRoleBindings, "", false}, {clusterRoles, "", false}, {constraints, "", true},
	} {
		err := c.deleteAll(ctx, kind.api, kind.namespace, marks.String(), keep)
		if err != nil && (!kind.optional || !apierrors.IsForbidden(err)) {
			return err
		}
	}
	return nil
}
