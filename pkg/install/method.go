package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// catalogPollMinutes is how often both OLMs look for a newer catalog.
const catalogPollMinutes = 15

// installer makes a version of the operator run, by one Method.
type installer interface {
	// Prepare is called once, before any Move.
	Prepare(context.Context) error
	// Move makes the operator run at a version, and waits until it does.
	Move(context.Context, version.Version) error
	// AwaitRunning only waits.
	AwaitRunning(context.Context, version.Version) error
	// Finish is called once, when the target has rolled out.
	Finish(context.Context) error
}

// newInstaller returns the installer of the plan's method, if the cluster can take it. It changes nothing yet.
func newInstaller(ctx context.Context, cluster kube.Cluster, p plan, found detected, say func(string)) (installer, error) {
	switch p.Method {
	case OLM:
		return newOLM(ctx, cluster, p, found, say)
	case OLMv1:
		return newOLMv1(ctx, cluster, p, found, say)
	case Manifests:
		return manifests{cluster: cluster, plan: p, say: say}, nil
	default:
		return nil, fmt.Errorf("there is no install method %q", p.Method)
	}
}

// methodObjects returns what the plan's method applies to an empty cluster.
func methodObjects(p plan) ([]kube.Object, error) {
	switch p.Method {
	case OLM:
		return olmObjects(p)
	case OLMv1:
		return []kube.Object{lastingCatalog(p), lastingExtension(p)}, nil
	case Manifests:
		return manifestObjects(p, p.Target, p.Bundle)
	default:
		return nil, fmt.Errorf("there is no install method %q", p.Method)
	}
}

// leaveManifests removes an operator that runs from plain manifests, for OLM to bring it back. Its resource stays.
func leaveManifests(ctx context.Context, cluster kube.Cluster, p plan) error {
	if err := cluster.Remove(ctx, p.Operator()); err != nil {
		return err
	}
	return cluster.Prune(ctx, p.Namespace, p.Labels(operatorComponent))
}

// removeOperator takes the operator away. It clears up after every method, since a run that stopped half way may have removed
// the object that names the method.
func removeOperator(ctx context.Context, cluster kube.Cluster, cfg *config.Config, namespace string, state installation) error {
	// Either OLM would put back whatever went before this.
	if state.Method == OLM || state.Method == OLMv1 {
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
