package reconciler

import (
	"context"
	"errors"
	"fmt"
	"time"

	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/history"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/hook"
)

const defaultHookTimeout = 5 * time.Minute

// runHooks runs a revision's hooks for an event, once. It gives nil when they have succeeded.
func (i *installation) runHooks(ctx context.Context, res *resource, revision history.Revision, all hook.Hooks, event release.HookEvent) error {
	hooks := all.For(event)
	if len(hooks) == 0 || res.isSet(skipHooksAnnotation) {
		return nil
	}

	if !revision.HasRun(event) {
		i.watches.ensure(ctx, hooks.Objects())
		run := hook.Run{
			Cluster: i.cluster,
			ID:      fmt.Sprintf("%s/%s", revision.UID, event),
			Timeout: res.duration(hookTimeoutAnnotation, defaultHookTimeout),
			Now:     i.now(),
		}
		if err := run.Advance(ctx, hooks); err != nil {
			return withWayOut(err)
		}
		if err := i.store.NoteRun(ctx, revision, event); err != nil {
			return err
		}
	}

	_, err := i.applier.Remove(ctx, hooks.Transient())
	return err
}

func withWayOut(err error) error {
	if _, running := errors.AsType[hook.Running](err); running {
		return err
	}
	return fmt.Errorf("%w. To go on without it, annotate this resource with %s=true", err, skipHooksAnnotation)
}
