package controller

import (
	"context"
	"slices"

	release "helm.sh/helm/v4/pkg/release/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// finalize removes what the release has made, and then the resource's finalizer. Nothing else ever removes a release.
func (i *installation) finalize(ctx context.Context, res *resource) (result, error) {
	past, err := i.store.Read(ctx)
	if err != nil {
		return result{}, err
	}
	made, err := i.made(ctx, res, past)
	if err != nil {
		return result{}, err
	}
	last := past.Deployed()
	hooks, err := i.deleteHooks(ctx, res, last)
	if err != nil {
		return result{}, err
	}

	if reached, err := i.runHooks(ctx, res, last, hooks, release.HookPreDelete); err != nil || reached.stops() {
		return reached, err
	}
	lastHooks := apply.RefsOf(hooks.For(release.HookPostDelete).Objects())
	doomed, err := i.leaveAccounts(ctx, without(made.refs, lastHooks), made.objects())
	if err != nil {
		return result{}, err
	}
	found, err := i.applier.Uninstall(ctx, doomed)
	if err != nil {
		return result{}, err
	}
	if len(found) > 0 && res.isSet(uninstallWaitAnnotation) {
		return result{awaited: []string{"the deletion of " + found[0].String()}, within: soon}, nil
	}

	if reached, err := i.runHooks(ctx, res, last, hooks, release.HookPostDelete); err != nil || reached.stops() {
		return reached, err
	}
	if _, err := i.applier.Uninstall(ctx, lastHooks); err != nil {
		return result{}, err
	}
	if err := i.store.Delete(ctx, past); err != nil {
		return result{}, err
	}
	if err := i.keepPolicy(ctx, res.GetUID()); err != nil {
		return result{}, err
	}
	if err := res.removeFinalizer(ctx); err != nil {
		return result{}, err
	}
	log.FromContext(ctx).Info("Uninstalled release")
	return result{again: true}, nil
}

// made names all that the release may have made. A render makes up for a lost history, and for a lost inventory.
func (i *installation) made(ctx context.Context, res *resource, past history) (inventory, error) {
	known, err := i.inventoryOf(res, past)
	if err != nil || len(known.forms) > 0 {
		return known, err
	}

	asked, err := i.askedFor(ctx, res)
	if len(known.refs) == 0 {
		known.refs = asked.refs()
	}
	known.addForms(asked)
	return known, err
}

// deleteHooks returns the deployed revision's hooks, less those that the spec has ceased to ask for. A delete hook may
// destroy data, so turning it off counts even if that was never deployed, and a spec that is refused runs none.
func (i *installation) deleteHooks(ctx context.Context, res *resource, last revision) (apply.Hooks, error) {
	if !i.madeByOperator(last) {
		return nil, nil
	}
	hooks, err := apply.ParseHooks(last.Hooks, i.owner, i.cluster.RESTMapper())
	if err != nil || len(hooks) == 0 || sameValues(last.Values, res.asked.values) {
		return hooks, err
	}

	asked, err := i.askedFor(ctx, res)
	if err != nil {
		return nil, err
	}
	stillAsked := asked.refs()
	return slices.DeleteFunc(hooks, func(h apply.Hook) bool { return !slices.Contains(stillAsked, apply.RefOf(h.Object)) }), nil
}

// askedFor gives what the spec renders, or nothing if the chart refuses it.
func (i *installation) askedFor(ctx context.Context, res *resource) (target, error) {
	const asUpgrade = true
	rendered, err := i.render(ctx, res, nil, asUpgrade)
	if isRefusal(err) {
		return target{}, nil
	}
	if err != nil {
		return target{}, err
	}
	return i.parse(rendered.Manifest, rendered.Hooks)
}
