package install

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// These are single steps of an install with no options, for a test that looks at the cluster between them.

// Objects returns what OLM would make of a bundle, in an order in which it can be applied.
func Objects(cfg *config.Config, v version.Version, b *bundle.Bundle) ([]kube.Object, error) {
	return manifestObjects(plan{Config: cfg, Namespace: cfg.API.Namespace, Target: v}, v, b)
}

// CheckReady is nil once the resource's release is ready at a version, with the values that it has now.
func CheckReady(ctx context.Context, cluster kube.Cluster, cfg *config.Config, resource *kube.Resource, v version.Version) error {
	p := plan{Config: cfg, Namespace: resource.Namespace, Name: resource.Name}
	return newReleaseWatch(cluster, p, nil).check(ctx, resource, v.Upstream())
}
