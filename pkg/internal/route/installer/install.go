// Package installer carries out an install: the phases that every route shares, in order, around the route's own.
package installer

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/internal/route"
	"github.com/agones-operator/agones-olm/pkg/internal/route/plan"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
	"github.com/agones-operator/agones-olm/pkg/internal/route/survey"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// Install brings the cluster to what is asked, and returns the plan that it followed. It checks all that it can before
// it changes anything, and a run that stopped half way is finished by the next.
func Install(ctx context.Context, cluster kube.Cluster, r request.Request) (plan.Plan, error) {
	p, found, err := survey.Take(ctx, cluster.Reader, r)
	if err != nil {
		return plan.Plan{}, err
	}
	via, err := route.New(ctx, cluster, p, found, r.Say)
	if err != nil {
		return plan.Plan{}, err
	}
	r.Say(fmt.Sprintf("Installing %s %s in %s, via %s", p.Config.Package, p.Target, p.Namespace, p.Route))

	if err := ensureNamespace(ctx, cluster, p, r.Say); err != nil {
		return plan.Plan{}, err
	}
	// The grants come before any hop, because a newer chart may be the first to need them.
	if err := applyGrants(ctx, cluster, p, found, r.Say); err != nil {
		return plan.Plan{}, err
	}

	if found.LeavesManifests {
		if err := route.LeaveManifests(ctx, cluster, p); err != nil {
			return plan.Plan{}, err
		}
		r.Say("Removed the operator that ran from plain manifests; its release carries on")
	}
	if err := via.Prepare(ctx); err != nil {
		return plan.Plan{}, err
	}
	release := newReleaseWatch(cluster, p, r.Say)
	if err := walk(ctx, via, release, found, p.Target, r.Say); err != nil {
		return plan.Plan{}, err
	}
	if err := applyMonitoring(ctx, cluster, p, r.Say); err != nil {
		return plan.Plan{}, err
	}

	if !isLive(found.Resource) || request.HasValues(r.Values) {
		if err := applyResource(ctx, cluster, p.Resource(), found.Resource, r.Say); err != nil {
			return plan.Plan{}, err
		}
	}
	if err := release.await(ctx, p.Target); err != nil {
		return plan.Plan{}, err
	}
	return p, via.Finish(ctx)
}

// isLive reports whether the operator's resource exists, and is not being deleted.
func isLive(resource *kube.Resource) bool {
	return resource != nil && resource.DeletionTimestamp == nil
}
