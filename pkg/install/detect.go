package install

import (
	"cmp"
	"context"
	"errors"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// detected says where a cluster stands in relation to a plan.
type detected struct {
	installation
	// Resource is the operator's resource as it was found, or nil.
	Resource *kube.Resource
	// Hops lead to the plan's target. There are none in a first install, or in one that stays at its version.
	Hops []version.Version
	// Spec is what the resource will hold: the plan's spec, and the values that others have set.
	Spec config.Values
	// LeavesManifests says that OLM is to take the place of plain manifests. Installed is then nil.
	LeavesManifests bool
}

// stops are the hops or, with none to take, the target, which must still be installed or get its new options.
func (d detected) stops(target version.Version) []version.Version {
	if len(d.Hops) == 0 {
		return []version.Version{target}
	}
	return d.Hops
}

// detect makes a plan that fits the cluster, and refuses one that is sure to fail there.
func detect(ctx context.Context, cluster kube.Reader, r Request) (plan, detected, error) {
	r.Namespace = cmp.Or(r.Namespace, r.Config.API.Namespace)
	// Wrong usage is reported even if the cluster cannot be reached.
	if r.Method != "" {
		if err := r.checkSupported(r.Method); err != nil {
			return plan{}, detected{}, err
		}
	}

	state, err := findInstallation(ctx, cluster, r.Config, r.Namespace)
	if err != nil {
		return plan{}, detected{}, err
	}
	r, err = continueFrom(state, r)
	if err != nil {
		return plan{}, detected{}, err
	}
	leaves := state.Method == Manifests && r.Method != Manifests
	if leaves {
		state.Installed = nil
	}
	r, err = detectCapabilities(ctx, cluster, r)
	if err != nil {
		return plan{}, detected{}, err
	}
	resource, err := findResource(ctx, cluster, r)
	if err != nil {
		return plan{}, detected{}, err
	}

	p, err := planFor(ctx, cluster, r, state, resource)
	if err != nil {
		return plan{}, detected{}, err
	}
	hops, err := hopsTo(p, state.Installed)
	if err != nil {
		return plan{}, detected{}, err
	}

	versionErr := checkKubernetes(ctx, cluster, p)
	spec, resourceErr := tryResource(ctx, cluster, p, resource, r)
	if err := errors.Join(p.checkRegistry(), versionErr, resourceErr, checkNotSuspended(resource, hops)); err != nil {
		return plan{}, detected{}, err
	}
	return p, detected{installation: state, Resource: resource, Hops: hops, Spec: spec, LeavesManifests: leaves}, nil
}

// planFor starts from the resource that is there, or else from the config's example.
func planFor(ctx context.Context, cluster kube.Reader, r Request, state installation, resource *kube.Resource) (plan, error) {
	if resource == nil {
		return newPlan(ctx, r, r.Config.API.Example)
	}

	r.Name = resource.Name
	if state.Installed == nil {
		v, err := versionForOrphan(ctx, cluster, resource, r.Version)
		if err != nil {
			return plan{}, err
		}
		r.Version = v
	}
	return newPlan(ctx, r, resource.Spec.Values)
}

func hopsTo(p plan, installed *version.Version) ([]version.Version, error) {
	if installed == nil {
		return nil, nil
	}

	wanted := upgrade{Channel: p.Channel, From: *installed, To: p.Target, ByOLMv0: p.Method == OLM}
	return wanted.Hops(p.Config, p.Available)
}
