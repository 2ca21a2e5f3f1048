package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// Removal is what the user asked of Uninstall.
type Removal struct {
	Config    *config.Config
	Namespace string
	// Confirm is nil unless the CRDs and all their objects are to go too. It is told what would be lost.
	Confirm func(loss string) error
	// Say reports each step.
	Say func(text string)
}

// Uninstall removes the release while its operator still runs, and then the operator. It reports whether it found any
// of them. A run that stopped half way is finished by the next.
func Uninstall(ctx context.Context, cluster kube.Cluster, r Removal) (bool, error) {
	cfg, say := r.Config, r.Say
	namespace := cmp.Or(r.Namespace, cfg.API.Namespace)
	operator := kube.Deployments.Named(namespace, cfg.Package)

	state, err := findInstallation(ctx, cluster.Reader, cfg, namespace)
	if err != nil {
		return false, err
	}
	resources, err := findResources(ctx, cluster.Reader, cfg, operator)
	if err != nil {
		return false, err
	}

	destroys := r.Confirm != nil
	var doomed []workload
	if destroys {
		doomed, err = confirmLoss(ctx, cluster.Reader, cfg, r.Confirm)
	} else {
		hooks := hookGuard{cluster: cluster, say: say, operator: operator, value: cfg.Install.DeleteHook}
		err = preventLoss(ctx, hooks, cfg, state.Method, resources)
	}
	if err != nil {
		return false, err
	}

	if err := removeReleases(ctx, cluster, resources, operator, say); err != nil {
		return false, err
	}
	if err := removeWorkloads(ctx, cluster, doomed, say); err != nil {
		return false, err
	}

	if err := removeOperator(ctx, cluster, cfg, namespace, state); err != nil {
		return false, err
	}
	hadOperator := state.Method != ""
	if hadOperator {
		say("Removed the operator")
	}

	if destroys {
		if err := removeKept(ctx, cluster, cfg); err != nil {
			return false, err
		}
		if err := removeCRDs(ctx, cluster, cfg); err != nil {
			return false, err
		}
		say("Deleted the CRDs")
	}
	return hadOperator || len(resources) > 0 || len(doomed) > 0, nil
}

// preventLoss makes sure that neither OLM v1 nor the chart's delete hook takes the workloads along.
func preventLoss(ctx context.Context, hooks hookGuard, cfg *config.Config, via Method, resources []kube.Ref) error {
	if via == OLMv1 {
		if err := checkNoneOwned(ctx, hooks.cluster.Reader, cfg); err != nil {
			return err
		}
	}

	for _, resource := range resources {
		if err := hooks.disarm(ctx, resource); err != nil {
			return err
		}
	}
	return nil
}

// findResources returns the resources that the operator watches. It refuses one whose deletion would never end.
func findResources(ctx context.Context, cluster kube.Reader, cfg *config.Config, operator kube.Ref) ([]kube.Ref, error) {
	deployment, err := kube.Get[appsv1.Deployment](ctx, cluster, operator)
	if err != nil {
		return nil, err
	}
	running := deployment != nil && kube.Replicas(deployment) > 0
	global := deployment != nil && watchesEverywhere(deployment)

	own := kube.OwnAPI(cfg)
	all, err := kube.List[kube.Header](ctx, cluster, own.Everywhere())
	if err != nil {
		return nil, err
	}

	var resources []kube.Ref
	for _, r := range all {
		watched := global || r.Namespace == operator.Namespace
		held := len(r.Finalizers) > 0

		switch {
		case held && !running:
			return nil, fmt.Errorf("only the operator can remove the release of %s/%s, and it is not running. "+
				"Bring it back with install, then uninstall", r.Namespace, r.Name)
		case held && !watched:
			return nil, fmt.Errorf("only the operator can remove the release of %s/%s, and it does not watch that namespace. "+
				"Run install --global, then uninstall", r.Namespace, r.Name)
		case watched:
			resources = append(resources, own.Named(r.Namespace, r.Name))
		}
	}
	return resources, nil
}

func watchesEverywhere(operator *appsv1.Deployment) bool {
	watched := kube.Variable(operator, watchVariable)
	return watched.ValueFrom == nil && watched.Value == ""
}

func removeReleases(ctx context.Context, cluster kube.Cluster, resources []kube.Ref, operator kube.Ref, say func(string)) error {
	for _, resource := range resources {
		if err := cluster.Writer.Delete(ctx, resource); err != nil {
			return err
		}
		if err := cluster.AwaitGone(ctx, resource); err != nil {
			// The likely cause is an operator that does not run.
			return errors.Join(err, cluster.Reader.CheckRollout(ctx, operator))
		}
		say(fmt.Sprintf("Removed %s and its release", resource))
	}
	return nil
}
