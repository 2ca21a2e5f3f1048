package apply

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
)

// runAnnotation tells the object of this run from one that an earlier run left.
const runAnnotation = "agones-olm/hook-run"

// Hook is one object that is made at some events of a release.
type Hook struct {
	Object   *Object
	events   []release.HookEvent
	policies []release.HookDeletePolicy
}

// Hooks are in the order in which they run.
type Hooks []Hook

// ParseHooks reads the hooks that Helm has set aside from a manifest. Tests are left out: nothing ever runs them.
func ParseHooks(stored []*release.Hook, owner Owner, mapper meta.RESTMapper) (Hooks, error) {
	ordered := slices.SortedStableFunc(slices.Values(stored), func(a, b *release.Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name))
	})

	var hooks Hooks
	for _, h := range ordered {
		if slices.Equal(h.Events, []release.HookEvent{release.HookTest}) {
			continue
		}
		objects, err := Parse(h.Manifest, owner.Release.Namespace, mapper)
		if err != nil {
			return nil, err
		}

		for _, o := range objects {
			inheritPodLabels(o)
			// The garbage collector would take a delete hook as soon as it is made.
			owner.MarkUncollected(o)
			policies := slices.Clone(h.DeletePolicies)
			if len(policies) == 0 {
				policies = append(policies, release.HookBeforeHookCreation)
			}

			// A Job that clears itself away before it is seen to succeed would run again, so that is done for it.
			if _, expires, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "ttlSecondsAfterFinished"); expires {
				unstructured.RemoveNestedField(o.Object, "spec", "ttlSecondsAfterFinished")
				policies = append(policies, release.HookSucceeded, release.HookFailed)
			}
			hooks = append(hooks, Hook{Object: o, events: h.Events, policies: policies})
		}
	}
	return hooks, nil
}

// inheritPodLabels does what the API server does for a Job with no labels, which our marks would prevent.
func inheritPodLabels(o *Object) {
	if o.GetKind() == "Job" && len(o.GetLabels()) == 0 {
		labels, _, _ := unstructured.NestedStringMap(o.Object, "spec", "template", "metadata", "labels")
		o.SetLabels(labels)
	}
}

// For returns the hooks of one event.
func (hooks Hooks) For(event release.HookEvent) Hooks {
	return slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !slices.Contains(h.events, event) })
}

// Objects returns each hook's object.
func (hooks Hooks) Objects() []*Object {
	var objects []*Object
	for _, h := range hooks {
		objects = append(objects, h.Object)
	}
	return objects
}

// Transient names the objects to delete once all have succeeded.
func (hooks Hooks) Transient() []Ref {
	return RefsOf(slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !h.has(release.HookSucceeded) }).Objects())
}

func (h Hook) has(policy release.HookDeletePolicy) bool { return slices.Contains(h.policies, policy) }

// replaces reports whether the hook's policies delete what an earlier run has left. One that has failed is kept until
// now whatever they say, so that its logs can be read and it does not run again by itself.
func (h Hook) replaces(earlier *Object) bool {
	ended, failure := progressOf(earlier)
	switch {
	case h.has(release.HookBeforeHookCreation):
		return true
	case failure != "":
		return h.has(release.HookFailed)
	}
	return ended && h.has(release.HookSucceeded)
}

// WaitingHook is a hook that has not ended yet, and is within its time.
type WaitingHook struct {
	Message  string
	Deadline time.Time
}

// HookRun is one run of an event's hooks. It never waits for one, and finds its progress in the cluster, so the
// controller may stop at any point.
type HookRun struct {
	Applier
	// ID is the same for every attempt at this run, and for no other.
	ID      string
	Timeout time.Duration
}

// Advance starts each hook once those before it have succeeded. It gives nil when all have.
func (r HookRun) Advance(ctx context.Context, hooks Hooks) (*WaitingHook, error) {
	for _, h := range hooks {
		live, err := r.start(ctx, h)
		if err != nil {
			return nil, fmt.Errorf("the hook %s: %w", RefOf(h.Object), err)
		}
		if waiting, err := r.outcome(live); waiting != nil || err != nil {
			return waiting, err
		}
	}
	return nil, nil
}

// start returns the hook's object of this run or, while that is still going, an earlier run's.
func (r HookRun) start(ctx context.Context, h Hook) (*Object, error) {
	live, err := Live(ctx, r.Cluster, h.Object)
	if err != nil {
		return nil, err
	}
	if live != nil && r.made(live) {
		return live, nil
	}

	desired := h.Object.DeepCopy()
	Annotate(desired, runAnnotation, r.ID)
	switch {
	case live == nil:
		return desired, Create(ctx, r.Cluster, desired)
	case !IsHook(live) && !r.Owner.Owns(live):
		return nil, errors.New("an object that is no hook has its name")
	case live.GetDeletionTimestamp() != nil:
		return live, nil
	case !h.replaces(live):
		updated := mergersFor(live)[0].merge(nil, desired, live)
		return updated, r.Cluster.Update(ctx, updated)
	}

	if err := Delete(ctx, r.Cluster, live); err != nil {
		return nil, err
	}
	return r.start(ctx, h)
}

func (r HookRun) made(live *Object) bool { return live.GetAnnotations()[runAnnotation] == r.ID }

// IsHook reports whether a hook has made o.
func IsHook(o *Object) bool { return o.GetAnnotations()[release.HookAnnotation] != "" }

func (r HookRun) outcome(live *Object) (*WaitingHook, error) {
	// A hook that has failed, or has not ended in time, is left as it is.
	const advice = "Read its logs, and delete it to run it again"

	ref := RefOf(live)
	if deleted := live.GetDeletionTimestamp(); deleted != nil && !r.made(live) {
		deadline := deleted.Add(r.Timeout)
		if r.Now().After(deadline) {
			return nil, fmt.Errorf("the hook %s of an earlier run has not gone within %s. Its finalizers are %v", ref, r.Timeout, live.GetFinalizers())
		}
		return &WaitingHook{Message: fmt.Sprintf("waiting for the hook %s of an earlier run to go", ref), Deadline: deadline}, nil
	}

	ended, failure := progressOf(live)
	deadline := live.GetCreationTimestamp().Add(r.Timeout)
	switch {
	case failure != "":
		return nil, fmt.Errorf("the hook %s failed: %s. %s", ref, failure, advice)
	case ended:
		return nil, nil
	case r.Now().After(deadline):
		return nil, fmt.Errorf("the hook %s has not ended within %s. %s", ref, r.Timeout, advice)
	}
	return &WaitingHook{Message: "waiting for the hook " + ref.String(), Deadline: deadline}, nil
}

// progressOf follows Helm: only Jobs and Pods take time.
func progressOf(live *Object) (ended bool, failure string) {
	switch live.GroupVersionKind().GroupKind().String() {
	case "Job.batch":
		if failed := conditionOf(live, "Failed"); failed.Status == "True" {
			return true, cmp.Or(failed.Message, "its Job has failed")
		}
		return conditionOf(live, "Complete").Status == "True", ""
	case "Pod":
		phase, _, _ := unstructured.NestedString(live.Object, "status", "phase")
		if phase == "Failed" {
			return true, "its Pod has failed"
		}
		return phase == "Succeeded", ""
	}
	return true, ""
}
