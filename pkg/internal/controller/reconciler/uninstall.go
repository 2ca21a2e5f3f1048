package reconciler

import (
	"context"
	"errors"
	"slices"

	release "helm.sh/helm/v4/pkg/release/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/history"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/hook"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
)

// uninstall removes all that the release has made, and then lets its resource go. Nothing else ever removes a release.
func (i *installation) uninstall(ctx context.Context, res *resource) outcome {
	left, err := i.removeAll(ctx, res)
	if err != nil {
		return stoppedBy(err, releaseFailed, uninstallError)
	}
	if len(left) > 0 {
		return outcome{awaited: []string{"the deletion of " + left[0].String()}, poll: true}
	}

	if err := res.letGo(ctx); err != nil {
		return stoppedBy(err, releaseFailed, uninstallError)
	}
	log.FromContext(ctx).Info("Uninstalled release")
	return stoppedBy(errAgain, releaseFailed, uninstallError)
}

// removeAll returns the objects that are not gone yet, if the resource asks to wait for them.
func (i *installation) removeAll(ctx context.Context, res *resource) (left []object.Ref, err error) {
	past, err := i.store.Read(ctx)
	if err != nil {
		return nil, err
	}
	made, err := i.made(ctx, res, past)
	if err != nil {
		return nil, err
	}
	deployed := past.Deployed()
	hooks, err := i.deleteHooks(ctx, res, deployed)
	if err != nil {
		return nil, err
	}

	if err := i.runHooks(ctx, res, deployed, hooks, release.HookPreDelete); err != nil {
		return nil, err
	}
	lastHooks := object.RefsOf(hooks.For(release.HookPostDelete).Objects())
	found, err := i.applier.Remove(ctx, without(made, lastHooks))
	if err != nil {
		return nil, err
	}
	if len(found) > 0 && res.isSet(uninstallWaitAnnotation) {
		return found, nil
	}

	if err := i.runHooks(ctx, res, deployed, hooks, release.HookPostDelete); err != nil {
		return nil, err
	}
	if _, err := i.applier.Remove(ctx, lastHooks); err != nil {
		return nil, err
	}
	return nil, i.store.Delete(ctx, past)
}

// made names all that the release may have made. The stock runtime keeps no inventory, so if its Secret is gone too,
// only a render can tell.
func (i *installation) made(ctx context.Context, res *resource, past history.History) ([]object.Ref, error) {
	known, err := i.legacyOf(res, past)
	if err != nil || len(known.refs) > 0 {
		return known.refs, err
	}
	asked, err := i.askedFor(ctx, res)
	return asked.refs(), err
}

// deleteHooks returns the deployed revision's hooks, less those that the spec has ceased to ask for. A delete hook may
// destroy data, so turning it off counts even if that was never deployed, and a spec that is refused runs none.
func (i *installation) deleteHooks(ctx context.Context, res *resource, deployed history.Revision) (hook.Hooks, error) {
	if !i.madeByOperator(deployed) {
		return nil, nil
	}
	hooks, err := hook.Parse(deployed.Hooks, i.owner, i.cluster.RESTMapper())
	if err != nil || len(hooks) == 0 || sameValues(deployed.Values, i.values(res)) {
		return hooks, err
	}

	asked, err := i.askedFor(ctx, res)
	if err != nil {
		return nil, err
	}
	stillAsked := asked.refs()
	return slices.DeleteFunc(hooks, func(h hook.Hook) bool { return !slices.Contains(stillAsked, object.RefOf(h.Object)) }), nil
}

// askedFor gives what the spec renders, or nothing if the chart refuses it.
func (i *installation) askedFor(ctx context.Context, res *resource) (target, error) {
	const asUpgrade = true
	rendered, err := i.render(ctx, res, asUpgrade)
	if _, refused := errors.AsType[refusal](err); refused {
		return target{}, nil
	}
	if err != nil {
		return target{}, err
	}
	return i.parse(rendered.Manifest, rendered.Hooks)
}
