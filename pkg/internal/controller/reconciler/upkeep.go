package reconciler

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/apply"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/health"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/history"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/trust"
)

// upkeep is the deployed revision, with what was last seen of each of its objects.
type upkeep struct {
	target
	manifest string
	seen     map[object.Ref]sighting
}

// sighting is an object that was as it should be. It holds until the object's resource version changes.
type sighting struct {
	resourceVersion string
	awaited         string
	overlaps        bool
}

// keepUp repairs the latest revision, which is deployed, and finds out what it still waits for.
func (i *installation) keepUp(ctx context.Context, res *resource, past history.History) outcome {
	if err := i.settleOn(ctx, res, past); err != nil {
		return stoppedBy(err, irreconcilable, reconcileError)
	}

	// One object that cannot be repaired must not keep the others broken.
	var result outcome
	var errs []error
	overlaps, rolling := false, false
	for _, o := range i.upkeep.objects {
		seen, err := i.check(ctx, res, o)
		errs = append(errs, err)
		overlaps = overlaps || seen.overlaps
		if seen.awaited != "" {
			result.awaited = append(result.awaited, seen.awaited)
			rolling = rolling || trust.IsWorkload(o)
		}
	}

	err := errors.Join(errs...)
	if err == nil && overlaps && !rolling {
		result.poll, err = i.narrowTrust(ctx, res)
	}
	result.failure = failure{irreconcilable, reconcileError, err}
	return result
}

// settleOn makes the latest revision the only one: in memory, in the status and in Helm's history.
func (i *installation) settleOn(ctx context.Context, res *resource, past history.History) error {
	revision := past.Latest()
	if i.upkeep == nil || i.upkeep.manifest != revision.Manifest {
		deployed, err := i.parse(revision.Manifest, revision.Hooks)
		if err != nil {
			return err
		}
		i.upkeep = &upkeep{target: deployed, manifest: revision.Manifest, seen: map[object.Ref]sighting{}}
	}
	i.watches.ensure(ctx, i.upkeep.objects)

	// The inventory has more than the revision until now, or if a later revision's Secret was lost.
	refs := i.upkeep.refs()
	spared, err := i.applier.Prune(ctx, without(res.status.Inventory, refs))
	if err != nil {
		return err
	}
	res.setDeployed(revision)
	res.status.Inventory = union(refs, spared)
	if !res.hasFinalizer() {
		if err := res.claim(ctx, refs); err != nil {
			return err
		}
	}
	return i.store.Delete(ctx, past[:len(past)-1])
}

// check repairs an object, unless the cache shows that nobody has written to it since it was last seen.
func (i *installation) check(ctx context.Context, res *resource, desired *object.Object) (sighting, error) {
	last := i.upkeep.seen[object.RefOf(desired)]
	if last.resourceVersion != "" && last.resourceVersion == i.watches.resourceVersion(ctx, desired) {
		return last, nil
	}
	return i.repair(ctx, res, apply.Goal{Desired: desired, Claimed: true})
}

func (i *installation) repair(ctx context.Context, res *resource, goal apply.Goal) (sighting, error) {
	ref := object.RefOf(goal.Desired)
	delete(i.upkeep.seen, ref)

	change, err := i.applier.Plan(ctx, goal)
	if err != nil {
		return sighting{}, err
	}
	// The chart reads this object, so the edit may be no drift, such as the removal of a key that a user once added.
	if change.IsNeeded() && change.Live != nil && i.renderer.Outdates(change.Live) {
		return sighting{}, errAgain
	}

	live, err := i.applier.Commit(ctx, change)
	if err != nil {
		return sighting{}, err
	}
	if change.RepairsDrift() {
		repairs.With(labelsOf(res.key())).Inc()
		log.FromContext(ctx).Info("Repaired drift", "object", ref.String())
		i.events.Eventf(res.Object, live, corev1.EventTypeNormal, "DriftRepaired", "Repair", "restored %s", ref)
	}

	seen := sighting{resourceVersion: live.GetResourceVersion(), awaited: health.Awaited(live), overlaps: trust.Overlaps(live)}
	// No watch reports that the autoscaler has gone, so such a workload is read every time.
	if change.Autoscaled {
		seen.resourceVersion = ""
	}
	i.upkeep.seen[ref] = seen
	return seen, nil
}

// narrowTrust drops the old CAs that no pod can show any more. The workloads must have rolled out.
func (i *installation) narrowTrust(ctx context.Context, res *resource) (poll bool, err error) {
	pods, err := trust.ListPods(ctx, i.cluster, i.upkeep.objects)
	if err != nil {
		return false, err
	}
	if pods.Leaving() {
		return true, nil
	}

	for _, desired := range i.upkeep.objects {
		if !i.upkeep.seen[object.RefOf(desired)].overlaps {
			continue
		}
		live, err := object.Live(ctx, i.cluster, desired)
		if err != nil {
			return false, err
		}
		if live == nil || pods.HoldOverlap(live) {
			continue
		}
		if _, err := i.repair(ctx, res, apply.Goal{Desired: desired, Claimed: true, EndOverlap: true}); err != nil {
			return false, err
		}
	}
	return false, nil
}
