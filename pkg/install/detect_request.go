package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// continueFrom fills a request from the earlier install.
func continueFrom(state installation, r Request) (Request, error) {
	if state.Method == "" {
		return r, nil
	}
	if !state.Recorded {
		return r, fmt.Errorf("%s was not made by this tool. Keep managing it as you did, or run uninstall first, "+
			"which keeps the CRDs and their objects", state.Root)
	}
	r.Method = cmp.Or(r.Method, state.Method)
	earlier := state.Earlier
	changesVersion := r.Version != nil && r.Version.Upstream() != earlier.Version.Upstream()

	switch {
	case r.Method == state.Method:
	case state.Method != Manifests:
		return r, fmt.Errorf("the operator is installed via %s. To change to %s, run uninstall first", state.Method, r.Method)
	case changesVersion || r.isAutomatic():
		return r, usageErrorf("the operator moves to --via %s at the version that it has, %s. Upgrade after that", r.Method, earlier.Version)
	default:
		earlier.Image = "" // OLM runs the bundle's own
	}

	if r.ResetOptions {
		earlier.Options = Options{}
	}
	if r.ForgetKey {
		earlier.Key = ""
	}
	r.keyIsInherited = r.Key == ""

	keepsImage := earlier.Image != "" && r.Image == ""
	if keepsImage && changesVersion {
		return r, usageErrorf("the operator runs %s, which holds the chart of %s. Give the --operator-image of %s, or --reset-options",
			earlier.Image, earlier.Version, r.Version)
	}

	r.Settings = r.inherit(earlier.Settings)
	if r.Version == nil && !r.isAutomatic() {
		r.Version = cmp.Or(state.Installed, &earlier.Version)
		r.ExactBuild = true
	}
	return r, nil
}

// detectCapabilities fills a request's method and cluster type from the kinds that the cluster serves.
func detectCapabilities(ctx context.Context, cluster kube.Reader, r Request) (Request, error) {
	hasOLM, err := cluster.Serves(ctx, kube.Subscriptions)
	if err != nil {
		return r, err
	}
	hasOLMv1, err := cluster.Serves(ctx, kube.ClusterExtensions)
	if err != nil {
		return r, err
	}
	isOpenShift, err := cluster.Serves(ctx, kube.SCCs)
	if err != nil {
		return r, err
	}

	// OLM v0 comes first where a cluster has both, as OpenShift does, because it carries more options.
	var possible []Method
	if hasOLM {
		possible = append(possible, OLM)
	}
	if hasOLMv1 {
		possible = append(possible, OLMv1)
	}
	possible = append(possible, Manifests)

	r.Method = cmp.Or(r.Method, possible[0])
	if !slices.Contains(possible, r.Method) {
		return r, fmt.Errorf("the cluster lacks the OLM of --via %s; without --via, what it has is used", r.Method)
	}

	if isOpenShift {
		r.ClusterType = cmp.Or(r.ClusterType, OpenShift)
	} else if r.ClusterType == OpenShift {
		return r, errors.New("the cluster is not OpenShift: it has no security context constraints")
	}
	return r, nil
}

// findResource returns the resource that the request names or, if it names none, the one that holds the release.
// It returns nil if the namespace has none at all.
func findResource(ctx context.Context, cluster kube.Reader, r Request) (*kube.Resource, error) {
	own := kube.OwnAPI(r.Config)
	all, err := kube.List[kube.Resource](ctx, cluster, own.In(r.Namespace))
	if err != nil || len(all) == 0 {
		return nil, err
	}

	i := slices.IndexFunc(all, func(resource kube.Resource) bool {
		if r.Name != "" {
			return resource.Name == r.Name
		}
		return len(all) == 1 || resource.Deployed() != ""
	})
	if i < 0 {
		return nil, fmt.Errorf("%s already has the %s resource %s, and a cluster can have only one: give --name %[3]s, or delete it",
			r.Namespace, own.Kind, all[0].Name)
	}

	found := &all[i]
	// This is no error: the deletion may be waiting for the very operator that this install brings back.
	if found.DeletionTimestamp != nil {
		r.Say(fmt.Sprintf("Warning: the %s resource %s is being deleted; a new one follows once it is gone", own.Kind, found.Name))
	}
	return found, nil
}

// versionForOrphan keeps a release whose operator is gone from jumping to whichever version comes back.
func versionForOrphan(ctx context.Context, cluster kube.Reader, resource *kube.Resource, wanted *version.Version) (*version.Version, error) {
	revision, err := cluster.LatestRevision(ctx, resource.Namespace, resource.Name)
	if err != nil {
		return nil, err
	}
	if revision == nil {
		return wanted, nil
	}

	running, err := version.ParseUpstream(revision.ChartVersion)
	if err != nil {
		return nil, err
	}
	if wanted != nil && wanted.Upstream() != running {
		return nil, fmt.Errorf("the release %s is at %s and has no operator: install that version first", resource.Name, running)
	}
	return cmp.Or(wanted, &running), nil
}
