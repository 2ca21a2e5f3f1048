package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

func newReleaseWatch(cluster kube.Cluster, p plan, say func(string)) releaseWatch {
	return releaseWatch{
		cluster:  cluster.Reader,
		waiter:   cluster.Waiter,
		say:      say,
		chart:    p.Config.Chart.Name,
		resource: p.Resource().Ref,
		operator: p.Operator(),
	}
}

// await waits until the chart is ready at version v, with the values that the resource has now. It returns the version
// that runs, which is another if the values set the images' tag.
func (w releaseWatch) await(ctx context.Context, v version.Version) (running string, err error) {
	var resource *kube.Resource
	err = w.waiter.Until(ctx, fmt.Sprintf("the release of %s %s", w.chart, v.Upstream()), func() (err error) {
		resource, err = kube.Need[kube.Resource](ctx, w.cluster, w.resource)
		if err != nil {
			return err
		}
		return w.check(ctx, resource, v.Upstream())
	})
	if err != nil {
		return "", err
	}

	running = cmp.Or(resource.Status.Version, v.Upstream().String())
	w.say("Deployed " + resource.Deployed())
	w.say(fmt.Sprintf("Rolled out %s %s", w.chart, running))
	return running, nil
}

func (w releaseWatch) awaitSuspension(ctx context.Context) error {
	return w.waiter.Until(ctx, "the operator to be suspended", func() error {
		resource, err := kube.Need[kube.Resource](ctx, w.cluster, w.resource)
		if err != nil {
			return err
		}
		if resource.Holds("Suspended") == nil || resource.Status.ObservedGeneration < resource.Generation {
			return errors.Join(errNewValuesPending, resource.ReleaseFailure())
		}
		return nil
	})
}

func (w releaseWatch) check(ctx context.Context, resource *kube.Resource, v version.Version) error {
	if typos := resource.Typos(); typos != "" {
		return kube.Finalf("the operator refuses the values, and has changed nothing. %s", typos)
	}
	if err := resource.ReleaseFailure(); err != nil {
		return err
	}
	if !resource.ReportsReadiness() {
		return w.checkWithoutReady(ctx, resource, v)
	}

	status := resource.Status
	switch ready := resource.Ready(); {
	case status.ObservedGeneration < resource.Generation:
		return errNewValuesPending
	case ready.Reason == "RolledBack":
		return kube.Finalf("it has been rolled back: %s", ready.Message)
	case ready.Status != metav1.ConditionTrue:
		// The condition names the workloads, and their pods say why.
		return errors.Join(kube.Reason("the resource is not ready", ready.Reason, ready.Message), kube.IgnoreForbidden(w.checkWorkloads(ctx)))
	case !w.deploys(resource, v):
		return fmt.Errorf("the resource still reports %q", resource.Deployed())
	}
	return nil
}

// deploys reads the condition Deployed, which begins with the chart's name and version as Chart.yaml spells them.
func (w releaseWatch) deploys(resource *kube.Resource, v version.Version) bool {
	spelt, _, _ := strings.Cut(strings.TrimPrefix(resource.Deployed(), w.chart+" "), ",")
	deployed, err := version.ParseUpstream(spelt)
	return err == nil && deployed == v
}

var errNewValuesPending = errors.New("the operator has not applied the new values yet")

// checkWithoutReady is for a resource that no operator has answered yet, and for the operators on operator-sdk's
// runtime that registries still hold, which say only what they have deployed.
func (w releaseWatch) checkWithoutReady(ctx context.Context, resource *kube.Resource, v version.Version) error {
	message := resource.Deployed()
	if message == "" {
		return fmt.Errorf(`the operator has not deployed it; see "kubectl logs -n %s deployment/%s"`, w.operator.Namespace, w.operator.Name)
	}
	if !w.deploys(resource, v) {
		return fmt.Errorf("the resource still reports %q", message)
	}

	// The condition may still be that of the values before, so Helm's own record decides.
	revision, err := w.cluster.LatestRevision(ctx, w.resource.Namespace, w.resource.Name)
	if err != nil {
		return err
	}
	if revision == nil || !revision.Deploys(resource.Spec.Values) || revision.Notes != message {
		return errNewValuesPending
	}
	return w.checkWorkloads(ctx)
}

// checkWorkloads is nil once the release's workloads in its own namespace have rolled out.
func (w releaseWatch) checkWorkloads(ctx context.Context) error {
	var reasons []error
	for _, api := range []kube.API{kube.Deployments, kube.StatefulSets, kube.DaemonSets} {
		workloads, err := kube.List[kube.Header](ctx, w.cluster, api.In(w.resource.Namespace))
		if err != nil {
			return err
		}
		for _, workload := range workloads {
			if workload.Annotations["meta.helm.sh/release-name"] == w.resource.Name {
				reasons = append(reasons, w.cluster.CheckRollout(ctx, api.Named(workload.Namespace, workload.Name)))
			}
		}
	}
	return errors.Join(reasons...)
}
