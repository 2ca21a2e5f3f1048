package kube

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// DeleteAll deletes what a query finds, other than the objects in keep.
func (c Cluster) DeleteAll(ctx context.Context, q Query, keep ...Object) error {
	found, err := List[Header](ctx, c.Reader, q)
	if err != nil {
		return err
	}

	for _, header := range found {
		ref := q.API.Named(header.Namespace, header.Name)
		if slices.ContainsFunc(keep, func(o Object) bool { return o.Ref == ref }) {
			continue
		}
		if err := c.Writer.Delete(ctx, ref); err != nil {
			return err
		}
	}
	return nil
}

// Prune deletes the objects that carry the labels, other than those in keep. The Deployment goes before its rights.
func (c Cluster) Prune(ctx context.Context, namespace string, marks labels.Set, keep ...Object) error {
	// These kinds may be closed to someone who never made any.
	optional := []API{ServiceMonitors, PrometheusRules, SCCs}

	for _, q := range []Query{
		Deployments.In(namespace),
		Services.In(namespace),
		ServiceMonitors.In(namespace),
		PrometheusRules.In(namespace),
		Secrets.In(namespace),
		ServiceAccounts.In(namespace),
		RoleBindings.Everywhere(),
		Roles.In(namespace),
		ClusterRoleBindings.Everywhere(),
		ClusterRoles.Everywhere(),
		SCCs.Everywhere(),
	} {
		err := c.DeleteAll(ctx, q.Labelled(marks.String()), keep...)
		if slices.Contains(optional, q.API) {
			err = IgnoreForbidden(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes an object, and waits until it is gone.
func (c Cluster) Remove(ctx context.Context, ref Ref) error {
	if err := c.Writer.Delete(ctx, ref); err != nil {
		return err
	}
	return c.AwaitGone(ctx, ref)
}

// AwaitGone waits for the end of a deletion.
func (c Cluster) AwaitGone(ctx context.Context, ref Ref) error {
	return c.Waiter.Until(ctx, ref.String()+" to go", func() error {
		// Any other kind reads as a resource that reports no failure.
		left, err := Get[Resource](ctx, c.Reader, ref)
		if err != nil || left == nil {
			return err
		}

		held := Reason("it is still there", strings.Join(left.Finalizers, ", "))
		return errors.Join(held, left.ReleaseFailure())
	})
}
