package reconciler

import (
	"context"
	"fmt"
	"slices"
	"time"

	release "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/apply"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/history"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/render"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/trust"
)

// A revision is never rolled back. The server has accepted all of it as a dry run, so one that stops is tried again
// from where it stands, and one that the spec has left behind is simply followed by the next.

// plan is a revision that the server has accepted as a dry run.
type plan struct {
	target
	// changes are in Helm's order of installation, which has workloads after what they read, and webhooks last.
	changes []apply.Change
	// obsolete are the objects that only earlier revisions have.
	obsolete []object.Ref
}

// begin makes a new revision of a render, if the server accepts all of it.
func (i *installation) begin(ctx context.Context, res *resource, past history.History, rendered *render.Output, isUpgrade bool) error {
	p, err := i.plan(ctx, res, past, rendered.Manifest, rendered.Hooks)
	if err != nil {
		return refusal{err}
	}

	res.setReady(notReady(applying, "applying "+rendered.Notes))
	if err := res.claim(ctx, union(p.refs(), p.obsolete)); err != nil {
		return err
	}
	revision, err := i.store.Begin(ctx, past, rendered, isUpgrade, i.now())
	if err != nil {
		return refusal{err}
	}
	return i.rollOut(ctx, res, revision, p)
}

// resume goes on with the latest revision, which is pending.
func (i *installation) resume(ctx context.Context, res *resource, past history.History) error {
	revision := past.Latest()
	p, err := i.plan(ctx, res, past, revision.Manifest, revision.Hooks)
	if err != nil {
		return err
	}
	if err := res.claim(ctx, union(p.refs(), p.obsolete)); err != nil {
		return err
	}
	return i.rollOut(ctx, res, revision, p)
}

// plan changes nothing.
func (i *installation) plan(ctx context.Context, res *resource, past history.History, manifest string, hooks []*release.Hook) (plan, error) {
	wanted, err := i.parse(manifest, hooks)
	if err != nil {
		return plan{}, err
	}
	if err := i.rights.check(ctx, wanted.all()); err != nil {
		return plan{}, err
	}
	before, err := i.legacyOf(res, past)
	if err != nil {
		return plan{}, err
	}

	p := plan{target: wanted, obsolete: without(before.refs, wanted.refs())}
	siblings := wanted.all()
	for n, o := range wanted.objects {
		ref := object.RefOf(o)
		if slices.Contains(object.RefsOf(wanted.objects[:n]), ref) {
			return plan{}, fmt.Errorf("the chart renders %s twice", ref)
		}

		goal := apply.Goal{Desired: o, Earlier: before.forms[ref], Claimed: slices.Contains(before.refs, ref), Siblings: siblings}
		change, err := i.applier.Plan(ctx, goal)
		if err != nil {
			return plan{}, err
		}
		p.changes = append(p.changes, change)
	}

	for _, o := range wanted.hooks.Objects() {
		if err := apply.TryCreate(ctx, i.cluster, o, siblings); client.IgnoreAlreadyExists(err) != nil {
			return plan{}, fmt.Errorf("the hook %s: %w", object.RefOf(o), err)
		}
	}
	return p, nil
}

// rollOut gives errAgain once the revision is deployed.
func (i *installation) rollOut(ctx context.Context, res *resource, revision history.Revision, p plan) error {
	before, after, done := release.HookPreUpgrade, release.HookPostUpgrade, "Upgraded"
	if revision.IsInstall() {
		before, after, done = release.HookPreInstall, release.HookPostInstall, "Installed"
	}
	i.watches.ensure(ctx, p.all())

	// What the render has generated is stored first, so that every later render gives the same.
	kept, rest := i.splitOffKept(p.changes)
	if err := i.commit(ctx, kept); err != nil {
		return err
	}
	if err := i.runHooks(ctx, res, revision, p.hooks, before); err != nil {
		return err
	}
	if err := i.widenTrust(ctx, rest); err != nil {
		return err
	}
	if err := i.commit(ctx, rest); err != nil {
		return err
	}
	if _, err := i.applier.Prune(ctx, p.obsolete); err != nil {
		return err
	}
	if err := i.runHooks(ctx, res, revision, p.hooks, after); err != nil {
		return err
	}
	if err := i.store.Finish(revision); err != nil {
		return err
	}

	log.FromContext(ctx).Info(done+" release", "revision", revision.Number)
	i.events.Eventf(res.Object, nil, corev1.EventTypeNormal, done, "Apply", "revision %d: %s", revision.Number, brief(revision.Notes))
	return errAgain
}

func (i *installation) splitOffKept(changes []apply.Change) (kept, rest []apply.Change) {
	for _, change := range changes {
		if i.isKeptSecret(change.Desired) {
			kept = append(kept, change)
		} else {
			rest = append(rest, change)
		}
	}
	return kept, rest
}

func (i *installation) commit(ctx context.Context, changes []apply.Change) error {
	for _, change := range changes {
		if _, err := i.applier.Commit(ctx, change); err != nil {
			return err
		}
	}
	return nil
}

// widenTrust has every client trust a new CA before any server shows it. It gives errAgain if it had to.
func (i *installation) widenTrust(ctx context.Context, changes []apply.Change) error {
	widenedAny := false
	for _, change := range changes {
		if change.Live == nil {
			continue
		}
		widened, err := trust.Widen(ctx, i.cluster, change.Live, change.Desired)
		if err != nil {
			return fmt.Errorf("adding the new CA to %s: %w", object.RefOf(change.Live), err)
		}
		widenedAny = widenedAny || widened
	}
	if !widenedAny {
		return nil
	}

	// API servers learn of a bundle through their own watches, and nothing tells when all have.
	const propagation = 2 * time.Second
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(propagation):
		return errAgain
	}
}
