// Package route makes a version of the operator run: through OLM v0, through OLM v1, or from plain manifests.
//
// An install flows through the packages below this folder in one direction:
// request, survey (which makes a plan), and installer (which drives one route). uninstaller undoes it.
package route

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/route/plan"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
	"github.com/agones-operator/agones-olm/pkg/internal/route/survey"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// catalogPollMinutes is how often both OLMs look for a newer catalog.
const catalogPollMinutes = 15

// Route is one way to make a version of the operator run.
type Route interface {
	// Prepare is called once, before any Move.
	Prepare(context.Context) error
	// Move makes the operator run at a version, and waits until it does.
	Move(context.Context, version.Version) error
	// AwaitRunning only waits.
	AwaitRunning(context.Context, version.Version) error
	// Finish is called once, when the target has rolled out.
	Finish(context.Context) error
}

// New returns the plan's route, if the cluster can take it. It changes nothing yet.
func New(ctx context.Context, cluster kube.Cluster, p plan.Plan, found survey.Findings, say func(string)) (Route, error) {
	switch p.Route {
	case request.OLM:
		return newOLM(ctx, cluster, p, found, say)
	case request.OLMv1:
		return newOLMv1(ctx, cluster, p, found, say)
	case request.Manifests:
		return manifests{cluster: cluster, plan: p, say: say}, nil
	default:
		return nil, fmt.Errorf("there is no route %q", p.Route)
	}
}

// Objects returns what the plan's route applies to an empty cluster.
func Objects(p plan.Plan) ([]kube.Object, error) {
	switch p.Route {
	case request.OLM:
		return olmObjects(p)
	case request.OLMv1:
		return []kube.Object{lastingCatalog(p), lastingExtension(p)}, nil
	case request.Manifests:
		return manifestObjects(p, p.Target, p.Bundle)
	default:
		return nil, fmt.Errorf("there is no route %q", p.Route)
	}
}

// LeaveManifests removes an operator that runs from plain manifests, for OLM to bring it back. Its resource stays.
func LeaveManifests(ctx context.Context, cluster kube.Cluster, p plan.Plan) error {
	if err := cluster.Remove(ctx, p.Operator()); err != nil {
		return err
	}
	return cluster.Prune(ctx, p.Namespace, p.Labels(plan.OperatorPart))
}

// Remove takes the operator away. It clears up after every route, since a run that stopped half way may have removed
// the object that names the route.
func Remove(ctx context.Context, cluster kube.Cluster, cfg *config.Config, namespace string, state survey.State) error {
	// Either OLM would put back whatever went before this.
	if state.Route == request.OLM || state.Route == request.OLMv1 {
		if err := cluster.Remove(ctx, state.Root); err != nil {
			return err
		}
	}

	err := errors.Join(removeOLM(ctx, cluster, cfg, namespace), removeOLMv1(ctx, cluster, cfg))
	if err != nil {
		return err
	}
	return removeManifests(ctx, cluster, cfg, namespace)
}
