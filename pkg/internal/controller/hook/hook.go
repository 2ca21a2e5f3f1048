// Package hook runs a chart's hooks. It never waits for one, and finds its progress in the cluster, so the controller
// may stop at any point.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/apply"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/health"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
)

// runAnnotation tells the object of this run from one that an earlier run left.
const runAnnotation = "agones-olm/hook-run"

// Hook is one object that is made at some events of a release.
type Hook struct {
	Object *object.Object

	events []release.HookEvent
	// transient says that the object is deleted once the event's hooks have succeeded.
	transient bool
}

// Hooks are in the order in which they run.
type Hooks []Hook

// Parse reads the hooks that Helm has set aside from a manifest. Tests are left out: nothing ever runs them.
func Parse(stored []*release.Hook, owner object.Owner, mapper meta.RESTMapper) (Hooks, error) {
	ordered := slices.SortedStableFunc(slices.Values(stored), func(a, b *release.Hook) int { return cmp.Compare(a.Weight, b.Weight) })

	var hooks Hooks
	for _, h := range ordered {
		if slices.Equal(h.Events, []release.HookEvent{release.HookTest}) {
			continue
		}
		objects, err := object.Parse(h.Manifest, owner.Release.Namespace, mapper)
		if err != nil {
			return nil, err
		}

		for _, o := range objects {
			// The garbage collector would take a delete hook as soon as it is made.
			owner.MarkUncollected(o)
			// A Job that clears itself away before it is seen to succeed would run again.
			_, expires, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "ttlSecondsAfterFinished")
			unstructured.RemoveNestedField(o.Object, "spec", "ttlSecondsAfterFinished")

			transient := expires || slices.Contains(h.DeletePolicies, release.HookSucceeded)
			hooks = append(hooks, Hook{Object: o, events: h.Events, transient: transient})
		}
	}
	return hooks, nil
}

// For returns the hooks of one event.
func (hooks Hooks) For(event release.HookEvent) Hooks {
	return slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !slices.Contains(h.events, event) })
}

// Objects returns each hook's object.
func (hooks Hooks) Objects() []*object.Object {
	var objects []*object.Object
	for _, h := range hooks {
		objects = append(objects, h.Object)
	}
	return objects
}

// Transient names the objects to delete once all have succeeded.
func (hooks Hooks) Transient() []object.Ref {
	return object.RefsOf(slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !h.transient }).Objects())
}

// Running says that a hook has not ended yet, and is within its time.
type Running struct {
	Hook     object.Ref
	Deadline time.Time
}

func (r Running) Error() string { return "waiting for the hook " + r.Hook.String() }

// A hook that has failed, or has not ended in time, is left as it is.
const advice = "Read its logs, and delete it to run it again"

// Run is one run of an event's hooks.
type Run struct {
	Cluster client.Client
	// ID is the same for every attempt at this run, and for no other.
	ID      string
	Timeout time.Duration
	Now     time.Time
}

// Advance starts each hook once those before it have succeeded. It gives nil when all have, and otherwise Running or
// what went wrong.
func (r Run) Advance(ctx context.Context, hooks Hooks) error {
	for _, h := range hooks {
		live, err := r.start(ctx, h.Object)
		if err != nil {
			return fmt.Errorf("the hook %s: %w", object.RefOf(h.Object), err)
		}
		if err := r.outcome(live); err != nil {
			return err
		}
	}
	return nil
}

// start returns the hook's object of this run, which it makes in the place of an earlier run's.
func (r Run) start(ctx context.Context, desired *object.Object) (*object.Object, error) {
	live, err := object.Live(ctx, r.Cluster, desired)
	if err != nil {
		return nil, err
	}
	if live != nil {
		annotations := live.GetAnnotations()
		if annotations[runAnnotation] == r.ID {
			return live, nil
		}
		if annotations[release.HookAnnotation] == "" {
			return nil, errors.New("an object that is no hook has its name")
		}
		if err := apply.Delete(ctx, r.Cluster, live); err != nil {
			return nil, err
		}
	}

	created := desired.DeepCopy()
	object.Annotate(created, runAnnotation, r.ID)
	return created, apply.Create(ctx, r.Cluster, created)
}

func (r Run) outcome(live *object.Object) error {
	ref := object.RefOf(live)
	ended, failure := progress(live)
	deadline := live.GetCreationTimestamp().Add(r.Timeout)

	switch {
	case failure != "":
		return fmt.Errorf("the hook %s failed: %s. %s", ref, failure, advice)
	case ended:
		return nil
	case r.Now.After(deadline):
		return fmt.Errorf("the hook %s has not ended within %s. %s", ref, r.Timeout, advice)
	default:
		return Running{Hook: ref, Deadline: deadline}
	}
}

// progress follows Helm: only Jobs and Pods take time.
func progress(live *object.Object) (ended bool, failure string) {
	switch live.GroupVersionKind().GroupKind().String() {
	case "Job.batch":
		if failed := health.Condition(live, "Failed"); failed.Status == "True" {
			return true, cmp.Or(failed.Message, "its Job has failed")
		}
		return health.Condition(live, "Complete").Status == "True", ""
	case "Pod":
		phase, _, _ := unstructured.NestedString(live.Object, "status", "phase")
		if phase == "Failed" {
			return true, "its Pod has failed"
		}
		return phase == "Succeeded", ""
	}
	return true, ""
}
