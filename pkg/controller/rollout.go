package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// The server has accepted all of a revision as a dry run. So one that stops is tried again from where it stands, and one
// that the spec has left behind is simply followed by the next.

// plan is a revision that the server has accepted as a dry run.
type plan struct {
	target
	// changes are in Helm's order of installation, which has workloads after what they read, and webhooks last.
	changes []apply.Change
	// obsolete are the objects that only earlier revisions have.
	obsolete []apply.Ref
	before   inventory
}

// known returns the objects of this revision, and of those before it that may be live.
func (p plan) known() []*apply.Object { return slices.Concat(p.all(), p.before.objects()) }

// begin numbers, stores and rolls out a pending revision, if the server accepts all of it.
func (i *installation) begin(ctx context.Context, res *resource, past history, next revision, chart *helmchart.Chart) (result, error) {
	p, err := i.plan(ctx, res, past, next)
	if err != nil {
		return result{}, refusal{err}
	}

	res.setReady(notReady(applying, "applying "+next.Notes))
	if err := res.claim(ctx, union(p.refs(), p.obsolete)); err != nil {
		return result{}, err
	}
	next.Number = past.Latest().Number + 1
	if next.request == past.Latest().request {
		next.askedAt = past.Latest().askedAt
	}
	stored, err := i.store.Begin(ctx, next, chart, i.now())
	if err != nil {
		return result{}, refusal{err}
	}
	return i.rollOut(ctx, res, stored, p)
}

// inheritedProgress has hooks and Jobs run once for each change of the spec or the version. A revision that only follows
// the cluster, a certificate's renewal or a new operator takes over from the one before.
func inheritedProgress(res *resource, past history, rendered content) progress {
	latest := past.Latest()
	sameRequest := latest.Version == rendered.Version && sameValues(latest.Values, rendered.Values)
	isHistoryLost := latest.Chart == ""

	switch {
	case sameRequest && latest.IsPending():
		return latest.progress
	case sameRequest && latest.IsDeployed(), isHistoryLost && res.deployedNotes() == rendered.Notes:
		return hooksDone
	}
	return progress{}
}

var hooksDone = progress{finished: []step{step(release.HookPreUpgrade), objectsApplied, step(release.HookPostUpgrade)}}

// resume goes on with the latest revision, which is pending.
func (i *installation) resume(ctx context.Context, res *resource, past history) (result, error) {
	latest := past.Latest()
	p, err := i.plan(ctx, res, past, latest)
	if err != nil {
		return result{}, err
	}
	if err := res.claim(ctx, union(p.refs(), p.obsolete)); err != nil {
		return result{}, err
	}
	return i.rollOut(ctx, res, latest, p)
}

// plan changes nothing. It passes over the objects of a namespace that the release has served, and that has been deleted since.
func (i *installation) plan(ctx context.Context, res *resource, past history, next revision) (plan, error) {
	wanted, err := i.parse(next.Manifest, next.Hooks)
	if err != nil {
		return plan{}, err
	}
	if err := i.permissions.check(ctx, wanted.all()); err != nil {
		return plan{}, err
	}
	before, err := i.inventoryOf(res, past)
	if err != nil {
		return plan{}, err
	}

	p := plan{target: wanted, obsolete: without(before.refs, wanted.refs()), before: before}
	siblings := append(wanted.all(), i.preview.expected...)
	var refusals []error
	for n, o := range wanted.objects {
		ref := apply.RefOf(o)
		if slices.Contains(apply.RefsOf(wanted.objects[:n]), ref) {
			return plan{}, fmt.Errorf("the chart renders %s twice", ref)
		}

		claimed := slices.Contains(before.refs, ref)
		goal := apply.Goal{Desired: o, Earlier: before.forms[ref], Claimed: claimed || i.preview.adopts, HasRun: claimed && next.has(objectsApplied), Siblings: siblings}
		change, err := i.applier.Plan(ctx, goal)
		switch {
		case err == nil:
			p.changes = append(p.changes, change)
		case !apply.LacksNamespace(err):
			refusals = append(refusals, err)
		case !hasNamespace(before.refs, ref.Namespace):
			refusals = append(refusals, fmt.Errorf("the namespace %q does not exist. Create it, or take it out of the spec; the operator tries again by itself", ref.Namespace))
		}
	}

	for _, o := range wanted.hooks.Objects() {
		if err := apply.TryCreate(ctx, i.cluster, o, siblings); client.IgnoreAlreadyExists(err) != nil {
			refusals = append(refusals, fmt.Errorf("the hook %s: %w", apply.RefOf(o), err))
		}
	}
	return p, joinDistinct(refusals)
}

func joinDistinct(errs []error) error {
	var distinct []error
	for _, err := range errs {
		if !slices.ContainsFunc(distinct, func(other error) bool { return other.Error() == err.Error() }) {
			distinct = append(distinct, err)
		}
	}
	return errors.Join(distinct...)
}

// rollOut asks for another reconcile once the revision is deployed.
func (i *installation) rollOut(ctx context.Context, res *resource, r revision, p plan) (result, error) {
	before, after, done := r.events()
	i.watches.ensure(ctx, p.all())

	// What the render has generated is stored first, so that every later render gives the same.
	state, rest := i.splitOffState(p.changes)
	if err := i.commit(ctx, state); err != nil {
		return result{}, err
	}
	if reached, err := i.runHooks(ctx, res, r, p.hooks, before); err != nil || reached.stops() {
		return reached, err
	}
	if reached, err := i.widenTrust(ctx, rest); err != nil || reached.stops() {
		return reached, err
	}

	if err := i.commit(ctx, rest); err != nil {
		return result{}, err
	}
	if err := i.store.Note(ctx, r, objectsApplied); err != nil {
		return result{}, err
	}
	if _, err := i.prune(ctx, res, p.obsolete, p.refs(), p.known()); err != nil {
		return result{}, err
	}

	if reached, err := i.runHooks(ctx, res, r, p.hooks, after); err != nil || reached.stops() {
		return reached, err
	}
	if err := i.store.SetStatus(r, common.StatusDeployed); err != nil {
		return result{}, err
	}
	log.FromContext(ctx).Info(done+" release", "revision", r.Number)
	i.event(res, corev1.EventTypeNormal, done, fmt.Sprintf("revision %d: %s", r.Number, r.Notes))
	return result{again: true}, nil
}

func (i *installation) splitOffState(changes []apply.Change) (state, rest []apply.Change) {
	for _, change := range changes {
		if i.isStateSecret(change.Desired) {
			state = append(state, change)
		} else {
			rest = append(rest, change)
		}
	}
	return state, rest
}

func (i *installation) commit(ctx context.Context, changes []apply.Change) error {
	for _, change := range changes {
		if _, err := i.applier.Commit(ctx, change); err != nil {
			return err
		}
	}
	return nil
}

// widenTrust has every client trust a new CA before any server shows it.
func (i *installation) widenTrust(ctx context.Context, changes []apply.Change) (result, error) {
	widenedAny := false
	for _, change := range changes {
		if change.Live == nil {
			continue
		}
		widened, err := apply.WidenTrust(ctx, i.cluster, change.Live, change.Desired)
		if err != nil {
			return result{}, fmt.Errorf("adding the new CA to %s: %w", apply.RefOf(change.Live), err)
		}
		widenedAny = widenedAny || widened
	}
	if !widenedAny {
		return result{}, nil
	}

	// API servers learn of a bundle through their own watches, and nothing tells when all have.
	const propagation = 2 * time.Second
	select {
	case <-ctx.Done():
		return result{}, ctx.Err()
	case <-time.After(propagation):
		return result{again: true}, nil
	}
}
