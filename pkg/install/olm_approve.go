package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// pollsPerNudge leaves OLM about ten seconds to answer one nudge before it gets the next.
const pollsPerNudge = 10

// currentPlan returns the Subscription and the plan that it points to, which may be nil.
func (o olmRoute) currentPlan(ctx context.Context) (*v1alpha1.Subscription, *v1alpha1.InstallPlan, error) {
	subscription, err := need[v1alpha1.Subscription](ctx, o.Cluster, subscriptions, o.Namespace, o.Config.Package)
	if err != nil || subscription.Status.InstallPlanRef == nil {
		return subscription, nil, err
	}
	plan, err := get[v1alpha1.InstallPlan](ctx, o.Cluster, installPlans, o.Namespace, subscription.Status.InstallPlanRef.Name)
	return subscription, plan, err
}

// approve approves the plan for exactly v, and no other.
func (o olmRoute) approve(ctx context.Context, v version.Version) error {
	name, polls := v.CSVName(o.Config.Package), 0
	err := o.await(ctx, "an InstallPlan for "+name, func() error {
		subscription, plan, err := o.currentPlan(ctx)
		if err != nil {
			return err
		}
		if plan != nil && slices.Contains(plan.Spec.ClusterServiceVersionNames, name) {
			return o.approvePlan(ctx, plan, name)
		}
		// With automatic approval, OLM may be past this plan already.
		if csv, err := get[header](ctx, o.Cluster, csvs, o.Namespace, name); err != nil || csv != nil {
			return err
		}
		reason := subscriptionTrouble(subscription)
		blocked := subscription.Status.State == v1alpha1.SubscriptionStateUpgradePending && subscription.Status.InstallPlanRef != nil && (plan == nil || !plan.Spec.Approved)
		if blocked {
			reason = fmt.Errorf("OLM offers %s instead, so the cluster's catalog differs from %s", subscription.Status.CurrentCSV, o.offer.Origin)
		}
		switch polls++; {
		case blocked && polls%pollsPerNudge == 1:
			err = o.withdraw(ctx, subscription, plan)
		case polls%pollsPerNudge == 0:
			// After a slow hop, OLM stops retrying until the Subscription changes or 15 minutes pass.
			err = o.patch(ctx, subscriptions, o.Namespace, subscription.Name, "",
				map[string]any{"metadata": map[string]any{"annotations": map[string]string{manager + "/nudge": subscription.ResourceVersion}}})
		}
		return errors.Join(reason, err)
	})
	if err == nil {
		o.Say("Approved the InstallPlan for " + name)
	}
	return err
}

func (o olmRoute) approvePlan(ctx context.Context, plan *v1alpha1.InstallPlan, name string) error {
	if plan.Spec.Approved {
		return nil
	}
	for _, other := range plan.Spec.ClusterServiceVersionNames {
		if other == name {
			continue
		}
		if installed, err := get[header](ctx, o.Cluster, csvs, o.Namespace, other); err != nil {
			return err
		} else if installed == nil {
			return hopeless{fmt.Errorf("the InstallPlan %s/%s would also install %s. Approve it yourself if you want that, and run this again", o.Namespace, plan.Name, other)}
		}
	}
	return o.patch(ctx, installPlans, o.Namespace, plan.Name, "", map[string]any{"spec": map[string]bool{"approved": true}})
}

// withdrawStrayPlan takes back an offer that came from the channel before this one.
func (o olmRoute) withdrawStrayPlan(ctx context.Context) error {
	subscription, plan, err := o.currentPlan(ctx)
	if err != nil || plan == nil || plan.Spec.Approved || o.offer.CatalogDigest == "" {
		return err
	}
	if offered, _ := versionNamed(o.Config.Package, subscription.Status.CurrentCSV); slices.Contains(versionsOf(o.channel), offered) {
		return nil
	}
	return o.withdraw(ctx, subscription, plan)
}

// withdraw makes OLM resolve again. It never does while the status points to a plan that waits, even a deleted one.
func (o olmRoute) withdraw(ctx context.Context, subscription *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) error {
	if plan != nil && len(plan.Spec.ClusterServiceVersionNames) == 1 {
		if err := o.delete(ctx, installPlans, o.Namespace, plan.Name); err != nil {
			return err
		}
	}
	return o.patch(ctx, subscriptions, o.Namespace, subscription.Name, "status", map[string]any{"status": map[string]any{
		"installPlanRef": nil, "installplan": nil, "state": nil, "currentCSV": subscription.Status.InstalledCSV,
	}})
}

// planFailure is nil once v's plan is complete, or is no longer the current one.
func (o olmRoute) planFailure(ctx context.Context, v version.Version) error {
	_, plan, err := o.currentPlan(ctx)
	if err != nil || plan == nil || !plan.Spec.Approved || plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete ||
		!slices.Contains(plan.Spec.ClusterServiceVersionNames, v.CSVName(o.Config.Package)) {
		return err
	}
	condition := plan.Status.GetCondition(v1alpha1.InstallPlanInstalled)
	if plan.Status.Phase == v1alpha1.InstallPlanPhaseFailed {
		return hopeless{fmt.Errorf("%s\nOLM does not try again. Mend the cause, then run uninstall and install; the CRDs and their objects stay",
			sentence("the InstallPlan "+plan.Name+" has failed", condition.Message))}
	}
	return errors.New(sentence(fmt.Sprintf("the InstallPlan %s is %s", plan.Name, plan.Status.Phase), plan.Status.Message))
}

func subscriptionTrouble(subscription *v1alpha1.Subscription) error {
	var found []string
	for _, c := range subscription.Status.Conditions {
		if c.Status == corev1.ConditionTrue {
			found = append(found, sentence(string(c.Type), c.Message))
		}
	}
	return errors.New(sentence("OLM has made none", strings.Join(found, "; ")))
}
