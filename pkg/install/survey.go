package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/Masterminds/semver/v3"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// survey reads the cluster and completes the request. It changes nothing.
func (c *Cluster) survey(ctx context.Context, r Request) (_ *installer, via route, err error) {
	r.Namespace = cmp.Or(r.Namespace, r.Config.API.Namespace)
	if r.Route != "" {
		if err := r.carriedBy(r.Route); err != nil {
			return nil, nil, err
		}
	}
	i := &installer{Cluster: c}
	if i.state, err = c.inspect(ctx, r.Config, r.Namespace); err != nil {
		return nil, nil, err
	}
	if r, err = i.continued(r); err != nil {
		return nil, nil, err
	}
	if r, err = c.detect(ctx, r); err != nil {
		return nil, nil, err
	}
	if i.live, err = c.findResource(ctx, r.Config, r.Namespace, r.Name); err != nil {
		return nil, nil, err
	}
	var spec config.Values
	if i.live != nil {
		r.Name, spec = i.live.Name, i.live.Spec.Merged(nil)
		if r.Version, err = i.versionForOrphan(ctx, r.Version); err != nil {
			return nil, nil, err
		}
	}
	if i.plan, err = newPlan(ctx, r, spec); err != nil {
		return nil, nil, err
	}
	if i.installed != nil {
		if i.path, err = i.hops(*i.installed); err != nil {
			return nil, nil, err
		}
	}
	if err := errors.Join(i.checkKubernetes(ctx), i.checkTakeover(ctx), i.tryResource(ctx)); err != nil {
		return nil, nil, err
	}
	switch via = (manifestRoute{i}); i.Route {
	case OLM:
		via, err = newOLMRoute(ctx, i)
	case OLMv1:
		via, err = newOLMV1Route(ctx, i)
	}
	return i, via, err
}

// continued fills a request from the earlier install.
func (s *state) continued(r Request) (Request, error) {
	switch {
	case s.route == "":
		return r, nil
	case !s.recorded:
		return r, fmt.Errorf("%s was not made by this tool. Keep managing it as you did, or run uninstall first, which keeps the CRDs and their objects", s.root)
	case r.Route != "" && r.Route != s.route:
		return r, fmt.Errorf("the operator is installed via %s. To change to %s, run uninstall first", s.route, r.Route)
	}
	earlier := s.earlier.Settings
	if r.ResetOptions {
		earlier.Options = Options{}
	}
	if earlier.Image != "" && r.Image == "" && r.Version != nil && *r.Version != s.earlier.Version {
		return r, misusef("the operator runs %s, which holds the chart of %s. Give the --operator-image of %s, or --reset-options", earlier.Image, s.earlier.Version, r.Version)
	}
	r.Route, r.Settings = s.route, r.over(earlier)
	if r.Version == nil && !r.automatic() {
		r.Version = cmp.Or(s.installed, &s.earlier.Version)
	}
	return r, nil
}

// versionForOrphan keeps a release whose operator is gone from jumping to whichever version comes back.
func (i *installer) versionForOrphan(ctx context.Context, wanted *version.Version) (*version.Version, error) {
	if i.installed != nil {
		return wanted, nil
	}
	release, err := i.latestRevision(ctx, i.live.Namespace, i.live.Name)
	if release == nil {
		return wanted, err
	}
	running, err := version.ParseUpstream(release.Chart.Metadata.Version)
	if err == nil && wanted != nil && wanted.Upstream() != running {
		err = fmt.Errorf("the release %s is at %s and has no operator: install that version first", i.live.Name, running)
	}
	return cmp.Or(wanted, &running), err
}

// detect prefers OLM v0 where a cluster has both, as OpenShift does, because it carries more options.
func (c *Cluster) detect(ctx context.Context, r Request) (Request, error) {
	served := map[api]bool{}
	for _, a := range []api{subscriptions, clusterExtensions, constraints} {
		var err error
		if served[a], err = c.serves(ctx, a); err != nil {
			return r, err
		}
	}
	switch {
	case r.Route == OLM && !served[subscriptions], r.Route == OLMv1 && !served[clusterExtensions]:
		return r, fmt.Errorf("the cluster lacks the OLM of --via %s; without --via, what it has is used", r.Route)
	case r.ClusterType == OpenShift && !served[constraints]:
		return r, errors.New("the cluster is not OpenShift: it has no security context constraints")
	case r.Route != "":
	case served[subscriptions]:
		r.Route = OLM
	case served[clusterExtensions]:
		r.Route = OLMv1
	default:
		r.Route = Manifests
	}
	if r.ClusterType == "" && served[constraints] {
		r.ClusterType = OpenShift
	}
	return r, nil
}

// checkTakeover looks at the Helm release that a new resource of its name would adopt.
func (i *installer) checkTakeover(ctx context.Context) error {
	if i.live != nil {
		return nil
	}
	release, err := i.latestRevision(ctx, i.Namespace, i.Name)
	var obstacle string
	switch {
	case release == nil:
		return err
	case i.Values.files == nil:
		obstacle = "its values would be lost; give them with --values"
	case release.Chart.Metadata.Version != i.target.Upstream().String():
		obstacle = "it must start at the same version; give --version " + release.Chart.Metadata.Version
	case release.hasDeleteHook():
		obstacle = "its delete hook is armed"
	default:
		return nil
	}
	return fmt.Errorf("the operator would take over the Helm release %s/%s, but %s. See docs/takeover.md", i.Namespace, i.Name, obstacle)
}

// checkKubernetes finds early what OLM would show only as a CSV that stays Pending, after replacing the CRDs.
func (i *installer) checkKubernetes(ctx context.Context) error {
	var server struct{ GitVersion string }
	if err := i.read(ctx, "/version", &server); err != nil {
		return err
	}
	have, haveErr := semver.NewVersion(server.GitVersion)
	floor, floorErr := semver.NewVersion(i.bundle.CSV.Spec.MinKubeVersion)
	// Vendors' suffixes, such as -gke.1, would make a version sort below its own minor.
	if haveErr == nil && floorErr == nil && semver.New(have.Major(), have.Minor(), have.Patch(), "", "").LessThan(floor) {
		return fmt.Errorf("%s needs Kubernetes %s or later, and the cluster has %s: choose an older --version", i.target, floor, server.GitVersion)
	}
	return nil
}
