package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/controller"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// Rollback has the operator go back to the last revision that was ready, and returns the resource once that runs.
// Of the request it needs only the config, the namespace and the name.
func Rollback(ctx context.Context, cluster kube.Cluster, r Request) (*kube.Resource, error) {
	r.Namespace = cmp.Or(r.Namespace, r.Config.API.Namespace)
	resource, err := findResource(ctx, cluster.Reader, r)
	switch {
	case err != nil:
		return nil, err
	case !isLive(resource):
		return nil, fmt.Errorf("the namespace %s has no %s resource to roll back", r.Namespace, r.Config.API.Kind)
	case isSuspended(resource.Spec.Values):
		return nil, errors.New("the operator is suspended. Resume it first, with \"install --set " + suspendValue + "=false\"")
	}

	ref := kube.OwnAPI(r.Config).Named(resource.Namespace, resource.Name)
	if resource.Annotations[controller.RollbackAnnotation] == "" {
		asking := kube.Fields{"metadata": kube.Fields{"annotations": kube.Fields{controller.RollbackAnnotation: "true"}}}
		if err := cluster.Writer.Patch(ctx, ref, asking); err != nil {
			return nil, err
		}
		r.Say("Asked the operator to roll back " + ref.String())
	}

	operator := kube.Deployments.Named(r.Namespace, r.Config.Package)
	err = cluster.Waiter.Until(ctx, "the rollback", func() (err error) {
		resource, err = kube.Need[kube.Resource](ctx, cluster.Reader, ref)
		if err != nil {
			return err
		}

		switch progress := resource.Holds("RolledBack"); {
		case resource.Annotations[controller.RollbackAnnotation] == "":
			return kube.Finalf("no earlier revision has been ready, so there is none to go back to")
		case progress == nil:
			return errors.Join(errors.New("the operator has not answered"), cluster.Reader.CheckRollout(ctx, operator))
		case progress.Reason != "RolledOut":
			watch := releaseWatch{cluster: cluster.Reader, resource: ref}
			return errors.Join(errors.New("it has not rolled out"), resource.ReleaseFailure(), watch.checkWorkloads(ctx))
		}
		return nil
	})
	return resource, err
}
