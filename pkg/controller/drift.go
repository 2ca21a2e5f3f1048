package controller

import (
	"context"
	"errors"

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

// observedState is an object that was as it should be. It holds until the object's resource version changes.
type observedState struct {
	resourceVersion string
	awaited         string
	hasOldCA        bool
}

// correctDrift repairs the latest revision, which is deployed, and finds out what it still waits for.
func (i *installation) correctDrift(ctx context.Context, res *resource, past history) (result, error) {
	if err := i.recordDeployed(ctx, res, past); err != nil {
		return result{}, err
	}

	// One object that cannot be repaired must not keep the others broken.
	var reached result
	var errs []error
	hasOldCA, rolling := false, false
	for _, o := range i.deployed.objects {
		if !i.isUnchanged(ctx, o) {
			repaired, err := i.repair(ctx, res, apply.Goal{Desired: o})
			errs = append(errs, err)
			reached.again = reached.again || repaired.again
		}

		seen := i.deployed.observed[apply.RefOf(o)]
		hasOldCA = hasOldCA || seen.hasOldCA
		if seen.awaited != "" {
			reached.awaited = append(reached.awaited, seen.awaited)
			rolling = rolling || apply.IsWorkload(o)
		}
	}

	err := errors.Join(errs...)
	if err == nil && !reached.again && hasOldCA && !rolling {
		return i.narrowTrust(ctx, res, reached)
	}
	return reached, err
}

// recordDeployed makes the latest revision the only one: in memory, in the status and in Helm's history.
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
	left, err := i.applier.Prune(ctx, without(res.status.Inventory, refs))
	if err != nil {
		return err
	}
	res.setDeployed(latest)
	res.status.Inventory = union(refs, left)

	if !res.hasFinalizer() {
		if err := res.claim(ctx, refs); err != nil {
			return err
		}
	}
	return i.store.Delete(ctx, past[:len(past)-1])
}

// isUnchanged reports whether the cache shows that nobody has written to an object since it was last seen.
func (i *installation) isUnchanged(ctx context.Context, desired *apply.Object) bool {
	last := i.deployed.observed[apply.RefOf(desired)].resourceVersion
	return last != "" && last == i.watches.resourceVersion(ctx, desired)
}

func (i *installation) repair(ctx context.Context, res *resource, goal apply.Goal) (result, error) {
	ref := apply.RefOf(goal.Desired)
	delete(i.deployed.observed, ref)

	goal.Claimed, goal.HasRun = true, true
	change, err := i.applier.Plan(ctx, goal)
	if err != nil {
		return result{}, err
	}
	// The chart reads this object, so the edit may be no drift, such as the removal of a key that a user once added.
	if change.IsNeeded() && change.Live != nil && i.lastRender != nil && i.lastRender.lookups.sawOtherThan(change.Live) {
		return result{again: true}, nil
	}

	live, err := i.applier.Commit(ctx, change)
	if live == nil {
		return result{}, err
	}
	if change.RepairsDrift() {
		repairs.With(labelsOf(res.key())).Inc()
		log.FromContext(ctx).Info("Repaired drift", "object", ref.String())
		i.events.Eventf(res.Object, live, corev1.EventTypeNormal, "DriftRepaired", "Repair", "restored %s", ref)
	}

	seen := observedState{resourceVersion: live.GetResourceVersion(), awaited: apply.Awaited(live), hasOldCA: apply.HasOldCA(live)}
	// No watch reports that the autoscaler has gone, so such a workload is read every time.
	if change.Autoscaled {
		seen.resourceVersion = ""
	}
	i.deployed.observed[ref] = seen
	return result{}, nil
}

// narrowTrust drops the old CAs that no pod can show any more. The workloads must have rolled out.
func (i *installation) narrowTrust(ctx context.Context, res *resource, reached result) (result, error) {
	pods, err := apply.ListPods(ctx, i.cluster, i.deployed.objects)
	if err != nil {
		return reached, err
	}
	if pods.Leaving() {
		reached.poll = true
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
