// Package apply brings a release's objects to their rendered form, runs its hooks and removes what is obsolete.
// Each write is tried on the server as a dry run first.
//
// It merges on the client, as Helm 3 does. Server-side apply would refuse charts that Helm 3 installs, such as one
// with an unknown field or a repeated variable.
package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/guard"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// Applier writes the objects of one release.
type Applier struct {
	Cluster client.Client
	Owner   Owner
	Now     func() time.Time
}

// Goal is what one object should become.
type Goal struct {
	Desired *Object
	// Earlier are its forms in the revisions before.
	Earlier []*Object
	// Claimed says that the release has made it before, so that it is the release's even without its marks.
	Claimed bool
	// HasRun says that this revision has made it before. A Job that has gone since is then not made again.
	HasRun bool
	// Siblings are the objects that are applied with it.
	Siblings []*Object
	// EndOverlap drops the old CAs from its bundles.
	EndOverlap bool
}

// Change is a write that the server has accepted as a dry run.
type Change struct {
	Desired *Object
	// Live is nil for an object to create.
	Live *Object
	// Autoscaled says that the replicas differ from the chart's, and are left to an autoscaler.
	Autoscaled bool

	// next is nil if Live is as it should be.
	next *Object
	// stored is next as the server would store it.
	stored *Object
	// replaces says that Live cannot be changed into next, and is deleted first.
	replaces bool
}

// IsNeeded reports whether there is anything to write.
func (c Change) IsNeeded() bool { return c.next != nil }

// Result is the object as it would be afterwards, or nil if there would be none.
func (c Change) Result() *Object { return cmp.Or(c.stored, c.next, c.Live) }

// RepairsDrift reports whether the change undoes what somebody else did, provided that the chart has not changed.
func (c Change) RepairsDrift() bool {
	if c.Live == nil {
		return c.IsNeeded()
	}
	_, appliedBefore := c.Live.GetAnnotations()[appliedAnnotation]
	return c.IsNeeded() && appliedBefore && HasOldCA(c.Live) == HasOldCA(c.next)
}

// IsRace reports whether somebody else's write came between a read and ours.
func IsRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

// replanning outlasts the writes to a workload's status while its pods roll.
var replanning = wait.Backoff{Steps: 10, Duration: 20 * time.Millisecond, Jitter: 1}

// Plan finds the write that reaches a goal. It changes nothing.
func (a Applier) Plan(ctx context.Context, goal Goal) (Change, error) {
	mayBeStale := func(err error) bool { return IsRace(err) || apierrors.IsNotFound(err) && !LacksNamespace(err) }

	var change Change
	err := retry.OnError(replanning, mayBeStale, func() (err error) {
		change, err = a.plan(ctx, goal)
		return err
	})
	if err != nil {
		return Change{}, fmt.Errorf("%s: %w", RefOf(goal.Desired), err)
	}
	return change, nil
}

func (a Applier) plan(ctx context.Context, goal Goal) (Change, error) {
	live, err := Live(ctx, a.Cluster, goal.Desired)
	if err != nil {
		return Change{}, err
	}
	if live == nil && goal.HasRun && runsOnce(goal.Desired) {
		return Change{Desired: goal.Desired}, nil
	}
	if live == nil {
		next := noted(goal.Desired)
		return Change{Desired: goal.Desired, next: next}, TryCreate(ctx, a.Cluster, next, goal.Siblings)
	}
	_, isUnmarkedByHelm := goal.Desired.GetAnnotations()[render.FromCRDsAnnotation]
	if err := a.checkOwner(live, goal.Claimed || isUnmarkedByHelm); err != nil {
		return Change{}, err
	}
	if bindsOtherRole(live, goal.Desired) {
		next := noted(goal.Desired)
		change := Change{Desired: goal.Desired, Live: live, next: next, replaces: true}
		return change, client.IgnoreAlreadyExists(TryCreate(ctx, a.Cluster, next, goal.Siblings))
	}

	var firstRefusal error
	for _, m := range mergersFor(live) {
		change, err := a.planUpdate(ctx, goal, live, m)
		if !apierrors.IsInvalid(err) {
			return change, err
		}
		firstRefusal = cmp.Or(firstRefusal, err)
	}
	return Change{}, firstRefusal
}

func (a Applier) checkOwner(live *Object, claimed bool) error {
	if live.GetLabels()[guard.KeptLabel] == a.Owner.Chart {
		return nil
	}
	release, marked := ReleaseOf(live)
	if marked && release != a.Owner.Release {
		return fmt.Errorf("it belongs to the Helm release %s", release)
	}
	if !marked && !claimed {
		return errors.New("it exists, and no Helm release made it. Delete it, or turn it off in the spec")
	}
	return nil
}

// runsOnce reports whether an object does its work and ends. Kubernetes, or anyone, may then clear it away.
func runsOnce(o *Object) bool {
	restarts, _, _ := unstructured.NestedString(o.Object, "spec", "restartPolicy")
	switch o.GroupVersionKind().GroupKind().String() {
	case "Job.batch":
		return true
	case "Pod":
		return restarts == "Never" || restarts == "OnFailure"
	}
	return false
}

// bindsOtherRole finds a binding whose role has changed. That field is immutable, and a binding holds nothing else.
func bindsOtherRole(live, desired *Object) bool {
	was, binds := roleOf(live)
	is, _ := roleOf(desired)
	return binds && live.GroupVersionKind().Group == rbacv1.GroupName && was != is
}

func (a Applier) planUpdate(ctx context.Context, goal Goal, live *Object, m merger) (Change, error) {
	next := m.merge(goal.Earlier, noted(goal.Desired), live)
	unstructured.RemoveNestedField(next.Object, "metadata", "labels", guard.KeptLabel)
	carryTrust(live, goal.Desired, next, HasOldCA(live) && !goal.EndOverlap, a.Now())

	change := Change{Desired: goal.Desired, Live: live}
	var err error
	change.Autoscaled, err = leaveReplicasToAutoscaler(ctx, a.Cluster, live, next)
	if err != nil || sameContent(live, next) {
		return change, err
	}

	// Defaults and canonical forms, such as 500m for 0.5, make differences that only the server can see through.
	stored := next.DeepCopy()
	if err := a.Cluster.Update(ctx, stored, client.DryRunAll); err != nil {
		return Change{}, err
	}
	if !sameContent(live, stored) {
		change.next, change.stored = next, stored
	}
	return change, nil
}

// Commit makes a change, and returns the object as it is then, or nil if there is none. If the object has changed since, it gives a conflict.
func (a Applier) Commit(ctx context.Context, change Change) (*Object, error) {
	if !change.IsNeeded() {
		return change.Live, nil
	}

	written := change.next.DeepCopy()
	if change.replaces {
		if err := Delete(ctx, a.Cluster, change.Live); err != nil {
			return nil, err
		}
	}
	var err error
	if change.Live == nil || change.replaces {
		err = Create(ctx, a.Cluster, written)
	} else {
		err = a.Cluster.Update(ctx, written)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", RefOf(written), err)
	}
	return written, nil
}
