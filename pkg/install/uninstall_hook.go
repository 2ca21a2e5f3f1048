package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// hookGuard turns the chart's delete hook off. Armed, that hook deletes every Fleet when the release is removed.
type hookGuard struct {
	cluster  kube.Cluster
	say      func(string)
	operator kube.Ref
	// value is the path of the chart value that arms the hook. It is empty if the config names none.
	value string
}

// disarm returns nil only once deleting the resource would run no hook.
func (g hookGuard) disarm(ctx context.Context, ref kube.Ref) error {
	patched := false

	return g.cluster.Waiter.Until(ctx, "the delete hook to be off; nothing was deleted", func() error {
		resource, err := kube.Get[kube.Resource](ctx, g.cluster.Reader, ref)
		if err != nil || resource == nil {
			return err
		}
		revision, err := g.cluster.Reader.LatestRevision(ctx, ref.Namespace, ref.Name)
		if err != nil {
			return err
		}

		// Helm's record is what an uninstall runs, and the spec may be about to arm it.
		setting, _ := resource.Spec.Get(g.value)
		armed := revision != nil && revision.HasDeleteHook
		if !armed && setting != true {
			if resource.DeletionTimestamp == nil && mayStillArm(resource, revision, patched) {
				return errors.Join(errNewValuesPending, g.cluster.Reader.CheckRollout(ctx, g.operator))
			}
			return nil
		}

		if g.value == "" {
			return kube.Finalf("the release has one, and the config has no install.deleteHook that turns it off")
		}
		if resource.DeletionTimestamp != nil {
			return kube.Finalf("%s is being deleted already, with the hook armed", ref.Name)
		}

		var patchErr error
		if setting != false {
			patched = true
			patchErr = g.turnOff(ctx, ref)
		}
		waiting := fmt.Errorf("the operator has not applied %s: false", g.value)
		return errors.Join(waiting, resource.ReleaseFailure(), g.cluster.Reader.CheckRollout(ctx, g.operator), patchErr)
	})
}

// mayStillArm reports whether the operator may be in the middle of storing a revision, whose hooks are not known yet.
func mayStillArm(resource *kube.Resource, revision *kube.Revision, patched bool) bool {
	switch {
	case resource.ReportsReadiness():
		return resource.Status.ObservedGeneration < resource.Generation || resource.Ready().Reason == "Applying"
	case resource.ReleaseFailure() != nil:
		return false
	case revision == nil:
		// An operator adds its finalizer before it stores the first revision.
		return len(resource.Finalizers) > 0
	default:
		return patched && !revision.Deploys(resource.Spec.Values)
	}
}

func (g hookGuard) turnOff(ctx context.Context, ref kube.Ref) error {
	g.say(fmt.Sprintf("Setting %s to false, so that the delete hook does not run", g.value))
	return g.cluster.Writer.Patch(ctx, ref, kube.Fields{"spec": config.Values{}.With(g.value, false)})
}
