package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// Subscription takes anyone's package through OLM v0, one bundle at a time, in a namespace that is its alone.
type Subscription struct{ olm olm }

// NewSubscription changes nothing yet. Of the catalog, it needs only what describes the image.
func NewSubscription(cluster kube.Cluster, catalog *Available, pkg, namespace string) Subscription {
	p := plan{Config: &config.Config{Package: pkg}, Namespace: namespace, Available: catalog}
	return Subscription{olm{cluster: cluster, plan: p, say: func(string) {}}}
}

// Start installs a channel's bundle.
func (s Subscription) Start(ctx context.Context, channel string, csv *v1alpha1.ClusterServiceVersion) error {
	if err := s.olm.serveCatalog(ctx); err != nil {
		return err
	}

	p := s.olm.plan
	ownNamespace := v1alpha1.InstallMode{Type: v1alpha1.InstallModeTypeOwnNamespace, Supported: true}
	p.Settings.Global = new(!slices.Contains(csv.Spec.InstallModes, ownNamespace))
	subscription := kube.WithSpec(kube.Subscriptions, p.Meta(operatorComponent, p.Namespace, p.Config.Package), v1alpha1.SubscriptionSpec{
		CatalogSource:          catalogMeta(p.Config, p.Namespace).Name,
		CatalogSourceNamespace: p.Namespace,
		Package:                p.Config.Package,
		Channel:                channel,
		StartingCSV:            csv.Name,
		InstallPlanApproval:    v1alpha1.ApprovalManual,
	})
	if err := s.olm.cluster.Writer.Apply(ctx, operatorGroup(p), subscription); err != nil {
		return err
	}
	return s.Move(ctx, csv.Name)
}

// Move approves the InstallPlan of the bundle that OLM offers next, with whatever that depends on, and waits until it runs.
func (s Subscription) Move(ctx context.Context, csvName string) error {
	o, polls := s.olm, 0
	var approved kube.Ref
	err := o.cluster.Waiter.Until(ctx, "an InstallPlan for "+csvName, func() error {
		subscription, installPlan, err := o.currentPlan(ctx)
		if err != nil {
			return err
		}
		if !installs(installPlan, csvName) {
			polls++
			return o.urge(ctx, subscription, installPlan, polls)
		}
		approved = kube.InstallPlans.RefOf(installPlan)
		return o.cluster.Writer.Patch(ctx, approved, kube.Fields{"spec": kube.Fields{"approved": true}})
	})
	if err != nil {
		return err
	}

	return o.cluster.Waiter.Until(ctx, csvName, func() error {
		installPlan, err := kube.Need[v1alpha1.InstallPlan](ctx, o.cluster.Reader, approved)
		if err != nil {
			return err
		}
		switch status := installPlan.Status; status.Phase {
		case v1alpha1.InstallPlanPhaseComplete:
			return s.CheckRunning(ctx, csvName)
		case v1alpha1.InstallPlanPhaseFailed:
			return kube.Finalf("the %s has failed: %s", approved, status.GetCondition(v1alpha1.InstallPlanInstalled).Message)
		default:
			return kube.Reason(fmt.Sprintf("the %s is %s", approved, status.Phase), status.Message)
		}
	})
}

// CheckRunning is nil once a CSV has succeeded, its pods have rolled out, and the one that it replaces is gone.
func (s Subscription) CheckRunning(ctx context.Context, csvName string) error {
	o := s.olm
	csv, err := kube.Need[v1alpha1.ClusterServiceVersion](ctx, o.cluster.Reader, kube.CSVs.Named(o.plan.Namespace, csvName))
	if err != nil {
		return err
	}

	var reasons []error
	if csv.Status.Phase != v1alpha1.CSVPhaseSucceeded {
		reasons = append(reasons, csvState(*csv))
	}
	for _, deployment := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		reasons = append(reasons, o.cluster.Reader.CheckRollout(ctx, kube.Deployments.Named(csv.Namespace, deployment.Name)))
	}
	if csv.Spec.Replaces != "" {
		if stays, err := o.hasCSV(ctx, csv.Spec.Replaces); stays || err != nil {
			reasons = append(reasons, fmt.Errorf("%s is still there", csv.Spec.Replaces), err)
		}
	}
	return errors.Join(reasons...)
}

// Remove deletes the Subscription and a CSV, and waits until the operator is gone. The catalog stays.
func (s Subscription) Remove(ctx context.Context, csv *v1alpha1.ClusterServiceVersion) error {
	o := s.olm
	doomed := []kube.Ref{o.subscriptionRef(), kube.CSVs.Named(o.plan.Namespace, csv.Name)}
	for _, deployment := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		doomed = append(doomed, kube.Deployments.Named(o.plan.Namespace, deployment.Name))
	}
	for _, ref := range doomed {
		if err := o.cluster.Remove(ctx, ref); err != nil {
			return err
		}
	}
	// OLM would take a plan that is left for the next Subscription's.
	return o.cluster.DeleteAll(ctx, kube.InstallPlans.In(o.plan.Namespace))
}
