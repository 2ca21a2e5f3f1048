package installer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/agones-operator/agones-olm/pkg/internal/route/plan"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// releaseWatch waits for the Helm release that the operator makes of its resource. It changes nothing.
type releaseWatch struct {
	cluster  kube.Reader
	waiter   kube.Waiter
	say      func(string)
	chart    string
	resource kube.Ref
	operator kube.Ref
}

func newReleaseWatch(cluster kube.Cluster, p plan.Plan, say func(string)) releaseWatch {
	return releaseWatch{
		cluster:  cluster.Reader,
		waiter:   cluster.Waiter,
		say:      say,
		chart:    p.Config.Chart.Name,
		resource: p.Resource().Ref,
		operator: p.Operator(),
	}
}

// await waits until the chart runs at version v, with the values that the resource has now.
func (w releaseWatch) await(ctx context.Context, v version.Version) error {
	wanted := fmt.Sprintf("%s %s", w.chart, v.Upstream())

	var message string
	err := w.waiter.Until(ctx, "the release of "+wanted, func() error {
		resource, err := kube.Need[kube.Resource](ctx, w.cluster, w.resource)
		if err != nil {
			return err
		}
		message = resource.Deployed()
		return w.checkDeployed(ctx, resource, wanted)
	})
	if err != nil {
		return err
	}
	w.say("Deployed " + message)

	err = w.waiter.Until(ctx, "the pods of "+wanted, func() error { return w.checkRollouts(ctx) })
	if err != nil {
		return err
	}
	w.say("Rolled out " + wanted)
	return nil
}

func (w releaseWatch) checkDeployed(ctx context.Context, resource *kube.Resource, wanted string) error {
	if err := resource.ReleaseFailure(); err != nil {
		return err
	}

	message := resource.Deployed()
	if message == "" {
		return fmt.Errorf(`the operator has not deployed it; see "kubectl logs -n %s deployment/%s"`, w.operator.Namespace, w.operator.Name)
	}
	if !strings.HasPrefix(message, wanted+",") {
		return fmt.Errorf("the resource still reports %q", message)
	}

	// The condition may still be that of the values before, so Helm's own record decides.
	revision, err := w.cluster.LatestRevision(ctx, w.resource.Namespace, w.resource.Name)
	if err != nil {
		return err
	}
	applied := revision != nil && revision.Deploys(resource.Spec.Values)
	if !applied || strings.TrimSpace(revision.Info.Notes) != message {
		return errors.New("the operator has not applied the new values yet")
	}
	return nil
}

func (w releaseWatch) checkRollouts(ctx context.Context) error {
	deployments, err := kube.List[appsv1.Deployment](ctx, w.cluster, kube.Deployments.In(w.resource.Namespace))
	if err != nil {
		return err
	}

	var reasons []error
	for _, d := range deployments {
		if d.Annotations["meta.helm.sh/release-name"] == w.resource.Name {
			reasons = append(reasons, w.cluster.CheckRolloutOf(ctx, &d))
		}
	}
	return errors.Join(reasons...)
}
