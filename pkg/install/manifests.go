package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// manifests does OLM's work itself.
type manifests struct {
	cluster kube.Cluster
	plan    plan
	say     func(string)
}

func (manifests) Prepare(context.Context) error { return nil }

func (manifests) Finish(context.Context) error { return nil }

func (m manifests) Move(ctx context.Context, v version.Version) error {
	b, err := m.plan.bundleOf(ctx, v)
	if err != nil {
		return err
	}
	objects, err := manifestObjects(m.plan, v, b)
	if err != nil {
		return err
	}

	// The Deployment comes last, because the operator exits if its kind is not served when it starts.
	last := len(objects) - 1
	if err := m.cluster.Writer.Apply(ctx, objects[:last]...); err != nil {
		return err
	}
	if err := m.awaitOwnAPI(ctx); err != nil {
		return err
	}
	if err := m.cluster.Writer.Apply(ctx, objects[last]); err != nil {
		return err
	}
	m.say(fmt.Sprintf("Applied the CRDs, permissions and Deployment of %s", v))

	return m.AwaitRunning(ctx, v)
}

func (m manifests) awaitOwnAPI(ctx context.Context) error {
	own := kube.OwnAPI(m.plan.Config)

	return m.cluster.Waiter.Until(ctx, "the CRDs", func() error {
		served, err := m.cluster.Reader.Serves(ctx, own)
		if err != nil || served {
			return err
		}
		return fmt.Errorf("%s is not served yet", own.GroupResource())
	})
}

func (m manifests) AwaitRunning(ctx context.Context, _ version.Version) error {
	return m.cluster.Waiter.Until(ctx, "the operator", func() error {
		return m.cluster.Reader.CheckRollout(ctx, m.plan.Operator())
	})
}

// removeManifests removes the Deployment, and then everything that carries our labels.
func removeManifests(ctx context.Context, cluster kube.Cluster, cfg *config.Config, namespace string) error {
	if err := cluster.Remove(ctx, kube.Deployments.Named(namespace, cfg.Package)); err != nil {
		return err
	}

	return errors.Join(
		cluster.Prune(ctx, namespace, ownLabels(cfg)),
		cluster.Writer.Delete(ctx, kube.Leases.Named(namespace, cfg.Package)),
		// OLM leaves a bundle's own ClusterRoles behind, without our labels.
		cluster.Writer.Delete(ctx, kube.ClusterRoles.Named("", operator.MetricsReader(cfg).Name)),
	)
}
