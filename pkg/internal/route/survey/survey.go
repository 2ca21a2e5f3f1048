// Package survey reads what a cluster has of the operator, and completes a request from that. It changes nothing.
package survey

import (
	"cmp"
	"context"
	"errors"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/route/plan"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/offer"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Findings say where a cluster stands in relation to a plan.
type Findings struct {
	State State
	// Resource is the operator's resource as it was found, or nil.
	Resource *kube.Resource
	// Hops lead to the plan's target. There are none in a first install, or in one that stays at its version.
	Hops []version.Version
	// Spec is what the resource will hold: the plan's spec, and the values that others have set.
	Spec config.Values
	// LeavesManifests says that OLM is to take the place of plain manifests. State then has no installed version.
	LeavesManifests bool
}

// Take makes a plan that fits the cluster, and refuses one that is sure to fail there.
func Take(ctx context.Context, cluster kube.Reader, r request.Request) (plan.Plan, Findings, error) {
	r.Namespace = cmp.Or(r.Namespace, r.Config.API.Namespace)
	// Wrong usage is reported even if the cluster cannot be reached.
	if r.Route != "" {
		if err := request.CheckCarried(r.Settings, r.Route); err != nil {
			return plan.Plan{}, Findings{}, err
		}
	}

	state, err := Inspect(ctx, cluster, r.Config, r.Namespace)
	if err != nil {
		return plan.Plan{}, Findings{}, err
	}
	r, err = continueFrom(state, r)
	if err != nil {
		return plan.Plan{}, Findings{}, err
	}
	leaves := state.Route == request.Manifests && r.Route != request.Manifests
	if leaves {
		state.Installed = nil
	}
	r, err = detect(ctx, cluster, r)
	if err != nil {
		return plan.Plan{}, Findings{}, err
	}
	resource, err := findResource(ctx, cluster, r)
	if err != nil {
		return plan.Plan{}, Findings{}, err
	}

	p, err := planFor(ctx, cluster, r, state, resource)
	if err != nil {
		return plan.Plan{}, Findings{}, err
	}
	hops, err := hopsTo(p, state.Installed)
	if err != nil {
		return plan.Plan{}, Findings{}, err
	}

	versionErr := checkKubernetes(ctx, cluster, p)
	spec, resourceErr := tryResource(ctx, cluster, p, resource, r.Values)
	if err := errors.Join(p.CheckRegistry(), versionErr, resourceErr); err != nil {
		return plan.Plan{}, Findings{}, err
	}
	return p, Findings{State: state, Resource: resource, Hops: hops, Spec: spec, LeavesManifests: leaves}, nil
}

// planFor starts from the resource that is there, or else from the config's example.
func planFor(ctx context.Context, cluster kube.Reader, r request.Request, state State, resource *kube.Resource) (plan.Plan, error) {
	if resource == nil {
		return plan.New(ctx, r, r.Config.API.Example)
	}

	r.Name = resource.Name
	if state.Installed == nil {
		v, err := versionForOrphan(ctx, cluster, resource, r.Version)
		if err != nil {
			return plan.Plan{}, err
		}
		r.Version = v
	}
	return plan.New(ctx, r, resource.Spec.Values)
}

func hopsTo(p plan.Plan, installed *version.Version) ([]version.Version, error) {
	if installed == nil {
		return nil, nil
	}

	upgrade := offer.Upgrade{Channel: p.Channel, From: *installed, To: p.Target, ByOLMv0: p.Route == request.OLM}
	return upgrade.Hops(p.Config, p.Offer)
}
