package install

import (
	"context"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// checkKubernetes finds early what OLM would show only as a CSV that stays Pending, after replacing the CRDs.
func checkKubernetes(ctx context.Context, cluster kube.Reader, p plan) error {
	var server struct{ GitVersion string }
	if err := cluster.Path(ctx, "/version", &server); err != nil {
		return err
	}

	floor := p.Bundle.CSV.Spec.MinKubeVersion
	if isOlder(server.GitVersion, floor) {
		return fmt.Errorf("%s needs Kubernetes %s or later, and the cluster has %s: choose an older --version",
			p.Target, floor, server.GitVersion)
	}
	return nil
}

// isOlder is false if either is no version.
func isOlder(serverVersion, floorVersion string) bool {
	server, serverErr := semver.NewVersion(serverVersion)
	floor, floorErr := semver.NewVersion(floorVersion)
	if serverErr != nil || floorErr != nil {
		return false
	}

	// Vendors' suffixes, such as -gke.1, would make a version sort below its own minor.
	bare := semver.New(server.Major(), server.Minor(), server.Patch(), "", "")
	return bare.LessThan(floor)
}

// tryResource checks what applying the plan's resource would do, and returns the spec that it would then hold.
func tryResource(ctx context.Context, cluster kube.Reader, p plan, live *kube.Resource, values Values) (config.Values, error) {
	if live == nil {
		return p.Spec, checkTakeover(ctx, cluster, p, values)
	}
	if !values.isGiven() {
		return p.Spec, nil
	}

	// The server knows the kind and the namespace already, so it can check the values.
	result, err := kube.DryRun[kube.Resource](ctx, cluster, p.Resource())
	if err != nil {
		return p.Spec, kube.IgnoreNotFound(err)
	}
	return result.Spec.Values, nil
}

// checkTakeover looks at the Helm release that a new resource of its name would adopt.
func checkTakeover(ctx context.Context, cluster kube.Reader, p plan, values Values) error {
	revision, err := cluster.LatestRevision(ctx, p.Namespace, p.Name)
	if err != nil || revision == nil {
		return err
	}

	var obstacle string
	switch running := strings.TrimPrefix(revision.ChartVersion, "v"); {
	case !values.hasFiles():
		obstacle = "its values would be lost; give them with --values"
	case running != p.Target.Upstream().String():
		obstacle = "it must start at the same version; give --version " + running
	case revision.HasDeleteHook:
		obstacle = "its delete hook is armed"
	default:
		return nil
	}
	return fmt.Errorf("the operator would take over the Helm release %s/%s, but %s. See docs/takeover.md", p.Namespace, p.Name, obstacle)
}
