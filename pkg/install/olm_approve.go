package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// pollsPerNudge leaves OLM about ten seconds to answer one nudge before it gets the next.
const pollsPerNudge = 10

func (o olm) subscriptionRef() kube.Ref {
	return kube.Subscriptions.Named(o.plan.Namespace, o.plan.Config.Package)
}

// currentPlan returns the Subscription and the InstallPlan that it points to, which may be nil.
func (o olm) currentPlan(ctx context.Context) (*v1alpha1.Subscription, *v1alpha1.InstallPlan, error) {
	subscription, err := kube.Need[v1alpha1.Subscription](ctx, o.cluster.Reader, o.subscriptionRef())
	if err != nil {
		return nil, nil, err
	}
	pointer := subscription.Status.InstallPlanRef
	if pointer == nil {
		return subscription, nil, nil
	}

	ref := kube.InstallPlans.Named(o.plan.Namespace, pointer.Name)
	installPlan, err := kube.Get[v1alpha1.InstallPlan](ctx, o.cluster.Reader, ref)
	return subscription, installPlan, err
}

func installs(installPlan *v1alpha1.InstallPlan, csvName string) bool {
	return installPlan != nil && slices.Contains(installPlan.Spec.ClusterServiceVersionNames, csvName)
}

func (o olm) hasCSV(ctx context.Context, name string) (bool, error) {
	return o.cluster.Reader.Exists(ctx, kube.CSVs.Named(o.plan.Namespace, name))
}

// approve approves the InstallPlan for exactly v, and no other.
func (o olm) approve(ctx context.Context, v version.Version) error {
	csvName := v.CSVName(o.plan.Config.Package)

	polls := 0
	err := o.cluster.Waiter.Until(ctx, "an InstallPlan for "+csvName, func() error {
		subscription, installPlan, err := o.currentPlan(ctx)
		if err != nil {
			return err
		}
		if installs(installPlan, csvName) {
			return o.approvePlan(ctx, installPlan, csvName)
		}

		// With automatic approval, OLM may be past this plan already.
		if exists, err := o.hasCSV(ctx, csvName); err != nil || exists {
			return err
		}

		polls++
		return o.urge(ctx, subscription, installPlan, polls)
	})
	if err != nil {
		return err
	}

	o.say("Approved the InstallPlan for " + csvName)
	return nil
}

// urge says why the wanted InstallPlan is missing, and at some polls makes OLM look again.
func (o olm) urge(ctx context.Context, subscription *v1alpha1.Subscription, installPlan *v1alpha1.InstallPlan, polls int) error {
	status := subscription.Status
	pending := status.State == v1alpha1.SubscriptionStateUpgradePending && status.InstallPlanRef != nil
	approved := installPlan != nil && installPlan.Spec.Approved
	blocked := pending && !approved

	reason := subscriptionTrouble(subscription)
	if blocked {
		reason = fmt.Errorf("OLM offers %s instead, so the cluster's catalog differs from %s", status.CurrentCSV, o.plan.Available.Origin)
	}

	switch {
	case blocked && polls%pollsPerNudge == 1:
		return errors.Join(reason, o.withdraw(ctx, subscription, installPlan))
	case polls%pollsPerNudge == 0:
		return errors.Join(reason, o.nudge(ctx, subscription))
	default:
		return reason
	}
}

// nudge touches the Subscription. After a slow hop, OLM stops retrying until that changes or 15 minutes pass.
func (o olm) nudge(ctx context.Context, subscription *v1alpha1.Subscription) error {
	annotations := kube.Fields{kube.Manager + "/nudge": subscription.ResourceVersion}
	return o.cluster.Writer.Patch(ctx, o.subscriptionRef(), kube.Fields{"metadata": kube.Fields{"annotations": annotations}})
}

// approvePlan refuses an InstallPlan that would also install or upgrade another operator.
func (o olm) approvePlan(ctx context.Context, installPlan *v1alpha1.InstallPlan, csvName string) error {
	if installPlan.Spec.Approved {
		return nil
	}
	ref := kube.InstallPlans.Named(o.plan.Namespace, installPlan.Name)

	for _, other := range installPlan.Spec.ClusterServiceVersionNames {
		if other == csvName {
			continue
		}
		installed, err := o.hasCSV(ctx, other)
		if err != nil {
			return err
		}
		if !installed {
			return kube.Finalf("the %s would also install %s. Approve it yourself if you want that, and run this again", ref, other)
		}
	}

	return o.cluster.Writer.Patch(ctx, ref, kube.Fields{"spec": kube.Fields{"approved": true}})
}

// withdrawStrayPlan takes back a waiting InstallPlan that came from the channel before this one.
func (o olm) withdrawStrayPlan(ctx context.Context) error {
	subscription, installPlan, err := o.currentPlan(ctx)
	if err != nil {
		return err
	}

	waiting := installPlan != nil && !installPlan.Spec.Approved
	// A project may hold fewer versions than the channel has, so it cannot tell which are stray.
	if !waiting || !o.plan.Available.IsPublished() {
		return nil
	}

	available, _ := version.OfCSV(o.plan.Config.Package, subscription.Status.CurrentCSV)
	if channelHolds(o.plan.Channel, available) {
		return nil
	}
	return o.withdraw(ctx, subscription, installPlan)
}

// withdraw makes OLM resolve again. It never does while the status points to a plan that waits, even a deleted one.
func (o olm) withdraw(ctx context.Context, subscription *v1alpha1.Subscription, installPlan *v1alpha1.InstallPlan) error {
	oursAlone := installPlan != nil && len(installPlan.Spec.ClusterServiceVersionNames) == 1
	if oursAlone {
		if err := o.cluster.Writer.Delete(ctx, kube.InstallPlans.Named(o.plan.Namespace, installPlan.Name)); err != nil {
			return err
		}
	}

	status := kube.Fields{
		"installPlanRef": nil,
		"installplan":    nil,
		"state":          nil,
		"currentCSV":     subscription.Status.InstalledCSV,
	}
	return o.cluster.Writer.Patch(ctx, o.subscriptionRef(), kube.Fields{"status": status}, "status")
}

func subscriptionTrouble(subscription *v1alpha1.Subscription) error {
	var troubles []string
	for _, condition := range subscription.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			troubles = append(troubles, kube.Reason(string(condition.Type), condition.Message).Error())
		}
	}
	return kube.Reason("OLM has made none", strings.Join(troubles, "; "))
}
