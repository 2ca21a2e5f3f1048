package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// observedRevision is the deployed revision, with what was last seen of each of its objects.
type observedRevision struct {
	target
	content  content
	observed map[apply.Ref]observedState
}

// observedState is what was last seen of an object.
type observedState struct {
	// resourceVersion is set if the object was as it should be. The rest then holds until that changes.
	resourceVersion string
	hasOldCA        bool
	lacksNamespace  bool

	// awaited says what it has lacked since then, and patience how long that may go on.
	awaited  string
	since    time.Time
	patience time.Duration

	fight fight
	// heldBack is how much longer its repair waits.
	heldBack time.Duration
}

// correctDrift repairs the latest revision, which is deployed, and finds out what it still waits for.
func (i *installation) correctDrift(ctx context.Context, res *resource, past history) (result, error) {
	if err := i.recordDeployed(ctx, res, past); err != nil {
		return result{}, err
	}

	// One object that cannot be repaired must not keep the others broken.
	var errs []error
	again := false
	for _, o := range i.deployed.objects {
		if !i.isUnchanged(ctx, o) {
			repaired, err := i.repair(ctx, res, apply.Goal{Desired: o})
			errs, again = append(errs, err), again || repaired.again
		}
	}
	i.warnOfNamespaces(res)

	reached, err := i.assess(ctx)
	reached.again = again
	if err := errors.Join(append(errs, err)...); err != nil || again {
		return reached, err
	}

	if latest := past.Latest(); len(reached.awaited)+len(reached.drift) == 0 && latest.request != "" {
		if err := i.store.Note(ctx, latest, becameReady); err != nil {
			return reached, err
		}
	}
	if !i.deployed.mayNarrowTrust() {
		return reached, nil
	}
	return i.narrowTrust(ctx, res, reached)
}

// mayNarrowTrust reports whether an object trusts an old CA, although every workload has rolled out.
func (r *observedRevision) mayNarrowTrust() bool {
	hasOldCA := false
	for _, o := range r.objects {
		seen := r.observed[apply.RefOf(o)]
		if seen.awaited != "" && apply.IsWorkload(o) {
			return false
		}
		hasOldCA = hasOldCA || seen.hasOldCA
	}
	return hasOldCA
}

// recordDeployed makes the latest revision the deployed one: in memory, in the status and in Helm's history.
func (i *installation) recordDeployed(ctx context.Context, res *resource, past history) error {
	latest := past.Latest()
	if i.deployed == nil || !i.deployed.content.rendersAs(latest.content) {
		parsed, err := i.parse(latest.Manifest, latest.Hooks)
		if err != nil {
			return err
		}
		i.deployed = &observedRevision{target: parsed, content: latest.content, observed: map[apply.Ref]observedState{}}
	}
	i.watches.ensure(ctx, i.deployed.objects)

	// The inventory has more than the revision until now, or if a later revision's Secret was lost.
	refs := i.deployed.refs()
	left, err := i.prune(ctx, res, without(res.status.Inventory, refs), refs, i.deployed.all())
	if err != nil {
		return err
	}
	res.setDeployed(latest, i.runningVersion(latest.Values, latest.Version))
	res.status.Inventory = union(refs, left)

	if !res.hasFinalizer() {
		if err := res.claim(ctx, refs); err != nil {
			return err
		}
	}
	return i.store.Trim(ctx, past)
}

// isUnchanged reports whether the cache shows that nobody has written to an object since it was last seen.
func (i *installation) isUnchanged(ctx context.Context, desired *apply.Object) bool {
	last := i.deployed.observed[apply.RefOf(desired)].resourceVersion
	return last != "" && last == i.watches.resourceVersion(ctx, desired)
}

func (i *installation) repair(ctx context.Context, res *resource, goal apply.Goal) (result, error) {
	ref := apply.RefOf(goal.Desired)
	last := i.deployed.observed[ref]
	seen := observedState{fight: last.fight}
	defer func() { i.deployed.observed[ref] = seen }()

	goal.Claimed, goal.HasRun = true, true
	change, err := i.applier.Plan(ctx, goal)
	if apply.LacksNamespace(err) {
		seen.lacksNamespace = true
		return result{}, nil
	}
	if err != nil {
		return result{}, err
	}
	// The chart reads this object, so the edit may be no drift, such as the removal of a key that a user once added.
	// Only a render can tell, and none is applied while the release is held.
	if change.IsNeeded() && change.Live != nil {
		if res.isHeld && ref.Kind == "Secret" && slices.Contains(i.Chart.Settings.SharedSecrets, ref.Name) {
			return result{}, nil
		}
		if !res.isHeld && i.lastRender.lookups.sawOtherThan(change.Live) {
			return result{again: true}, nil
		}
	}

	// Doing without an object is worse than any fight, so one that is gone comes back at once.
	if change.RepairsDrift() && change.Live != nil {
		seen.heldBack = last.fight.delay(change.Undone(), i.now())
		if seen.heldBack > 0 {
			return result{}, nil
		}
	}
	live, err := i.applier.Commit(ctx, change)
	if live == nil {
		return result{}, err
	}
	if change.RepairsDrift() {
		seen.fight = last.fight.after(change.Undone(), i.now())
		repairs.With(labelsOf(res.key())).Inc()
		log.FromContext(ctx).Info("Repaired drift", "object", ref.String(), "cause", res.asked.mask.hide(change.Undone()))
		i.events.Eventf(res.Object, live, corev1.EventTypeNormal, "DriftRepaired", "Repair", "%s", res.brief("restored "+ref.String()+", since "+change.Undone()))
	}

	seen.hasOldCA, seen.awaited, seen.patience, seen.since = apply.HasOldCA(live), apply.Awaited(live), apply.Patience(live), last.since
	if seen.awaited != last.awaited {
		seen.since = i.now()
	}
	// No watch reports that the autoscaler has gone, so such a workload is read every time.
	if !change.Autoscaled {
		seen.resourceVersion = live.GetResourceVersion()
	}
	return result{}, nil
}

// narrowTrust drops the old CAs that no pod can show any more. The workloads must have rolled out.
func (i *installation) narrowTrust(ctx context.Context, res *resource, reached result) (result, error) {
	pods, err := apply.ListPods(ctx, i.cluster, i.deployed.objects)
	if err != nil {
		return reached, err
	}
	if pods.Leaving() {
		reached.lookAgain(soon)
		return reached, nil
	}

	for _, desired := range i.deployed.objects {
		if !i.deployed.observed[apply.RefOf(desired)].hasOldCA {
			continue
		}
		live, err := apply.Live(ctx, i.cluster, desired)
		if err != nil {
			return reached, err
		}
		if live == nil || pods.HoldOverlap(live) {
			continue
		}
		if repaired, err := i.repair(ctx, res, apply.Goal{Desired: desired, EndOverlap: true}); err != nil || repaired.stops() {
			return repaired, err
		}
	}
	return reached, nil
}
