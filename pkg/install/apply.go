package install

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/agones-operator/agones-olm/pkg/kube"
)

func ensureNamespace(ctx context.Context, cluster kube.Cluster, p plan, say func(string)) error {
	namespace := p.namespaceObject()
	exists, err := cluster.Reader.Exists(ctx, namespace.Ref)
	if err != nil {
		return err
	}
	if !exists {
		if err := cluster.Writer.Apply(ctx, namespace); err != nil {
			return err
		}
	}

	for _, name := range p.Settings.PullSecrets {
		// A Secret that cannot be read may still be there.
		exists, err := cluster.Reader.Exists(ctx, kube.Secrets.Named(p.Namespace, name))
		if err == nil && !exists {
			say(fmt.Sprintf("Warning: the pull secret %s/%s does not exist yet", p.Namespace, name))
		}
	}
	return nil
}

// applyGrants makes OpenShift's grants match the values, and removes those that are no longer needed.
func applyGrants(ctx context.Context, cluster kube.Cluster, p plan, found detected, say func(string)) error {
	grants, err := p.Grants(found.Spec)
	if err != nil {
		return err
	}
	hadGrants := found.Earlier.ClusterType == OpenShift
	if len(grants) == 0 && !hadGrants {
		return nil
	}

	if err := cluster.Writer.Apply(ctx, grants...); err != nil {
		return err
	}
	if len(grants) > 0 {
		say("Granted the chart's ServiceAccounts their security context constraints")
	}
	return cluster.Prune(ctx, p.Namespace, p.Labels(openShiftComponent), grants...)
}

// applyMonitoring makes the cluster match --monitoring. What the cluster lacks or forbids is only a warning.
func applyMonitoring(ctx context.Context, cluster kube.Cluster, p plan, say func(string)) error {
	objects := p.Monitoring()
	if len(objects) == 0 {
		return cluster.Prune(ctx, p.Namespace, p.Labels(monitoringComponent))
	}

	err := cluster.Writer.Apply(ctx, objects...)
	switch {
	case err == nil:
		say("Applied the ServiceMonitor and the alert rules")
	case apierrors.IsNotFound(err):
		say("Warning: --monitoring is left out, because the cluster lacks the Prometheus Operator's CRDs. Install again once it has them.")
	case apierrors.IsForbidden(err):
		say(fmt.Sprintf("Warning: --monitoring is left incomplete: %v", err))
	default:
		return err
	}
	return nil
}

// applyResource first lets the deletion of an earlier resource end. That may be nil.
func applyResource(ctx context.Context, cluster kube.Cluster, resource kube.Object, earlier *kube.Resource, say func(string)) error {
	if earlier != nil && earlier.DeletionTimestamp != nil {
		if err := cluster.AwaitGone(ctx, resource.Ref); err != nil {
			return err
		}
	}

	if err := cluster.Writer.Apply(ctx, resource); err != nil {
		return err
	}
	say("Applied " + resource.String())
	return nil
}
