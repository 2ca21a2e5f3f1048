// Package apply brings single objects to their rendered form. Each write is tried on the server as a dry run first.
//
// It merges on the client, as Helm 3 does. Server-side apply would refuse charts that Helm 3 installs, such as one
// with an unknown field or a repeated variable, and the stock runtime could not continue from its field owners.
package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/trust"
)

// Applier writes the objects of one release.
type Applier struct {
	Cluster client.Client
	Owner   object.Owner
	Now     func() time.Time
}

// Goal is what one object should become.
type Goal struct {
	Desired *object.Object
	// Earlier are its forms in the revisions before.
	Earlier []*object.Object
	// Claimed says that the release has made it before, so that it is the release's even without its marks.
	Claimed bool
	// Siblings are the objects that are applied with it.
	Siblings []*object.Object
	// EndOverlap drops the old CAs from its bundles.
	EndOverlap bool
}

// Change is a write that the server has accepted as a dry run.
type Change struct {
	Desired *object.Object
	// Live is nil for an object to create.
	Live *object.Object
	// Autoscaled says that the replicas differ from the chart's, and are left to an autoscaler.
	Autoscaled bool

	// next is nil if Live is as it should be.
	next *object.Object
}

// IsNeeded reports whether there is anything to write.
func (c Change) IsNeeded() bool { return c.next != nil }

// RepairsDrift reports whether the change undoes what somebody else did, provided that the chart has not changed.
func (c Change) RepairsDrift() bool {
	if c.Live == nil {
		return true
	}
	_, appliedBefore := c.Live.GetAnnotations()[appliedAnnotation]
	return c.IsNeeded() && appliedBefore && trust.Overlaps(c.Live) == trust.Overlaps(c.next)
}

// Plan finds the write that reaches a goal. It changes nothing.
func (a Applier) Plan(ctx context.Context, goal Goal) (Change, error) {
	change, err := a.plan(ctx, goal)
	if err != nil {
		return Change{}, fmt.Errorf("%s: %w", object.RefOf(goal.Desired), err)
	}
	return change, nil
}

func (a Applier) plan(ctx context.Context, goal Goal) (Change, error) {
	live, err := object.Live(ctx, a.Cluster, goal.Desired)
	if err != nil {
		return Change{}, err
	}
	if live == nil {
		next := noted(goal.Desired)
		return Change{Desired: goal.Desired, next: next}, TryCreate(ctx, a.Cluster, next, goal.Siblings)
	}
	if err := a.checkOwner(live, goal.Claimed); err != nil {
		return Change{}, err
	}

	var firstRefusal error
	for _, m := range mergersFor(live) {
		change, err := a.planUpdate(ctx, goal, live, m)
		if !apierrors.IsInvalid(err) && !errors.Is(err, errUnmergeable) {
			return change, err
		}
		firstRefusal = cmp.Or(firstRefusal, err)
	}
	return Change{}, firstRefusal
}

func (a Applier) checkOwner(live *object.Object, claimed bool) error {
	release, marked := object.ReleaseOf(live)
	if marked && release != a.Owner.Release {
		return fmt.Errorf("it belongs to the Helm release %s", release)
	}
	if !marked && !claimed {
		return errors.New("it exists, and no Helm release made it. Delete it, or turn it off in the spec")
	}
	return nil
}

var errUnmergeable = errors.New("it cannot be merged with the live object")

func (a Applier) planUpdate(ctx context.Context, goal Goal, live *object.Object, m merger) (Change, error) {
	next, err := m.merge(goal.Earlier, noted(goal.Desired), live)
	if err != nil {
		// The library's error quotes the object, which may be a Secret.
		return Change{}, errUnmergeable
	}
	trust.Carry(live, goal.Desired, next, trust.Overlaps(live) && !goal.EndOverlap, a.Now())

	change := Change{Desired: goal.Desired, Live: live}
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
		change.next = next
	}
	return change, nil
}

// Commit makes a change, and returns the object as it is then. If the object has changed since, it gives a conflict.
func (a Applier) Commit(ctx context.Context, change Change) (*object.Object, error) {
	if !change.IsNeeded() {
		return change.Live, nil
	}

	written := change.next.DeepCopy()
	var err error
	if change.Live == nil {
		err = Create(ctx, a.Cluster, written)
	} else {
		err = a.Cluster.Update(ctx, written)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", object.RefOf(written), err)
	}
	return written, nil
}
