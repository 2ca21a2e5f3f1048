package install

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// route is one way to make a version of the operator run.
type route interface {
	// prepare is called once before any move, and finish once after the last.
	prepare(context.Context) error
	finish(context.Context) error
	// move makes the operator run at a version, and running only waits until it does.
	move(context.Context, version.Version) error
	running(context.Context, version.Version) error
}

// installer is one run of Install.
type installer struct {
	*Cluster
	*plan
	*state
	// live is the resource as the run found it, or nil.
	live *ownResource
	// path is the hops of an upgrade. It is empty for a first install, and for a run that stays at its version.
	path []version.Version
}

// Result says what an install left running.
type Result struct {
	Version         version.Version
	Route           Route
	Namespace, Name string
}

// Install brings the cluster to what is asked. It checks all that it can before it changes anything,
// and a run that stopped half way is finished by the next.
func (c *Cluster) Install(ctx context.Context, r Request) (*Result, error) {
	i, via, err := c.survey(ctx, r)
	if err != nil {
		return nil, err
	}
	i.Say(fmt.Sprintf("Installing %s %s in %s, via %s", i.Config.Package, i.target, i.Namespace, i.Route))
	for _, phase := range []func(context.Context) error{
		i.prepareNamespace, i.grant, via.prepare, func(ctx context.Context) error { return i.walk(ctx, via) },
		i.monitor, i.applyResource, func(ctx context.Context) error { return i.awaitRelease(ctx, i.target) }, via.finish,
	} {
		if err := phase(ctx); err != nil {
			return nil, err
		}
	}
	return &Result{i.target, i.Route, i.Namespace, i.Name}, nil
}

func (i *installer) prepareNamespace(ctx context.Context) error {
	existing, err := get[header](ctx, i.Cluster, namespaces, "", i.Namespace)
	if err == nil && existing == nil {
		err = i.apply(ctx, i.namespace())
	}
	if err != nil {
		return err
	}
	for _, name := range i.PullSecrets {
		if secret, err := get[header](ctx, i.Cluster, secrets, i.Namespace, name); err == nil && secret == nil {
			i.Say(fmt.Sprintf("Warning: the pull secret %s/%s does not exist yet", i.Namespace, name))
		}
	}
	return nil
}

// grant comes before any hop, because a newer chart may be the first to need it.
func (i *installer) grant(ctx context.Context) error {
	objects := i.grants()
	if err := i.apply(ctx, objects...); err != nil {
		return err
	}
	if len(objects) > 0 {
		i.Say("Granted the chart's ServiceAccounts their security context constraints")
	} else if i.earlier.ClusterType != OpenShift {
		return nil
	}
	return i.prune(ctx, partOf(i.Config, openShiftPart), i.Namespace, objects)
}

// walk takes the operator to the target. Each operator gets to upgrade the release before the next replaces it.
func (i *installer) walk(ctx context.Context, via route) error {
	released := i.live != nil && i.live.DeletionTimestamp == nil
	// An earlier run may have stopped within a hop. A patch does not wait for that, since it may be the cure.
	if len(i.path) > 0 && i.path[0].Line() != i.installed.Line() && released {
		if err := via.running(ctx, *i.installed); err != nil {
			return err
		}
		if err := i.awaitRelease(ctx, *i.installed); err != nil {
			return fmt.Errorf("%w\nThe upgrade has not begun. To change the values first, run install without --version", err)
		}
	}
	for _, v := range slices.Compact(append(slices.Clone(i.path), i.target)) {
		if err := via.move(ctx, v); err != nil {
			return err
		}
		i.Say(fmt.Sprintf("The operator %s runs", v))
		if v != i.target && released {
			if err := i.awaitRelease(ctx, v); err != nil {
				return err
			}
		}
	}
	return nil
}

func (i *installer) applyResource(ctx context.Context) error {
	switch {
	case i.live != nil && i.live.DeletionTimestamp != nil:
		if err := i.awaitGone(ctx, ownAPI(i.Config), i.Namespace, i.Name); err != nil {
			return err
		}
	case i.live != nil && !i.Values.given():
		return nil
	}
	resource := i.resource()
	if err := i.apply(ctx, resource); err != nil {
		return err
	}
	i.Say("Applied " + resource.String())
	return nil
}

// tryResource has the server check the values, where it knows their kind and namespace already.
func (i *installer) tryResource(ctx context.Context) error {
	if i.live == nil || !i.Values.given() {
		return nil
	}
	result, err := decode[ownResource](i.send(ctx, i.resource(), metav1.DryRunAll))
	if result != nil {
		i.effective = result.Spec.Values
	}
	return err
}
