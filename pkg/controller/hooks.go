package controller

import (
	"context"
	"fmt"
	"time"

	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

const defaultHookTimeout = 5 * time.Minute

// runHooks runs a revision's hooks for an event, once.
func (i *installation) runHooks(ctx context.Context, res *resource, r revision, all apply.Hooks, event release.HookEvent) (result, error) {
	hooks := all.For(event)
	if len(hooks) == 0 || res.isSet(skipHooksAnnotation) {
		return result{}, nil
	}

	if !r.has(step(event)) {
		i.watches.ensure(ctx, hooks.Objects())
		run := apply.HookRun{
			Applier: i.applier,
			ID:      fmt.Sprintf("%s/%s", r.run, event),
			Timeout: res.duration(hookTimeoutAnnotation, defaultHookTimeout),
		}
		waiting, err := run.Advance(ctx, hooks)
		if err != nil {
			return result{}, fmt.Errorf("%w. To go on without it, annotate this resource with %s=true", err, skipHooksAnnotation)
		}
		if waiting != nil {
			return result{hook: waiting}, nil
		}
		if err := i.store.Note(ctx, r, step(event)); err != nil {
			return result{}, err
		}
	}

	_, err := i.applier.Remove(ctx, hooks.Transient())
	return result{}, err
}
