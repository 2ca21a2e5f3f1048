package install

import (
	"context"
	"fmt"

	"github.com/Masterminds/semver/v3"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/takeover"
	"github.com/agones-operator/agones-olm/pkg/version"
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
func tryResource(ctx context.Context, cluster kube.Reader, p plan, live *kube.Resource, r Request) (config.Values, error) {
	if live == nil && !r.TakeOver {
		return p.Spec, checkNothingRuns(ctx, cluster, p, r.Values)
	}
	if live == nil || !r.Values.isGiven() {
		return p.Spec, nil
	}

	// The server knows the kind and the namespace already, so it can check the values.
	result, err := kube.DryRun[kube.Resource](ctx, cluster, p.Resource())
	if err != nil {
		return p.Spec, kube.IgnoreNotFound(err)
	}
	return result.Spec.Values, nil
}

// checkNothingRuns refuses to install over a release of the chart, unless that is Helm's, and the user has prepared it.
func checkNothingRuns(ctx context.Context, cluster kube.Reader, p plan, values Values) error {
	all, err := takeover.Find(ctx, cluster, p.Config.Chart.Name)
	for _, running := range all {
		if running.Namespace != p.Namespace {
			continue
		}
		isPrepared := running.Name == p.Name && running.Revision != nil && !running.Revision.HasDeleteHook &&
			values.hasFiles() && running.Version == p.Target.Upstream()
		if !isPrepared {
			return fmt.Errorf("%s %s runs here already, as the release %s. To adopt it, give --take-over", p.Config.Chart.Name, running.Version, running.NamespacedName)
		}
	}
	return kube.IgnoreForbidden(err)
}

const suspendValue = "operator.suspend"

func isSuspended(spec config.Values) bool {
	suspend, _ := spec.Get(suspendValue)
	return suspend == true
}

func checkNotSuspended(resource *kube.Resource, hops []version.Version) error {
	if len(hops) > 0 && resource != nil && isSuspended(resource.Spec.Values) {
		return fmt.Errorf("the operator is suspended, and would not upgrade. Resume it first, with --set %s=false and no --version", suspendValue)
	}
	return nil
}
