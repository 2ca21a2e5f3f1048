//go:build real

package verdicts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// namespace is what one trial has on the cluster.
type namespace struct {
	subscription v1alpha1.Subscription
	plans        []v1alpha1.InstallPlan
	csvs         []v1alpha1.ClusterServiceVersion
	deployments  []appsv1.Deployment
}

func observe(t *testing.T, c *harness.Cluster) map[string]*namespace {
	t.Helper()
	subscriptions, err := harness.List[v1alpha1.Subscription](c, harness.Subscriptions, "")
	harness.Check(t, err)
	plans, err := harness.List[v1alpha1.InstallPlan](c, harness.InstallPlans, "")
	harness.Check(t, err)
	csvs, err := harness.List[v1alpha1.ClusterServiceVersion](c, harness.CSVs, "")
	harness.Check(t, err)
	deployments, err := harness.List[appsv1.Deployment](c, appsv1.SchemeGroupVersion.WithResource("deployments"), "")
	harness.Check(t, err)

	seen := map[string]*namespace{}
	for _, s := range subscriptions {
		seen[s.Namespace] = &namespace{
			subscription: s,
			plans:        only(plans, s.Namespace),
			csvs:         only(csvs, s.Namespace),
			deployments:  only(deployments, s.Namespace),
		}
	}
	return seen
}

func only[T any, P interface {
	*T
	GetNamespace() string
}](objects []T, namespace string) []T {
	return slices.DeleteFunc(slices.Clone(objects), func(object T) bool { return P(&object).GetNamespace() != namespace })
}

// state is how far the install of one CSV has come. It is zero while OLM works and has nothing to say.
type state struct {
	installed bool
	complaint string
}

func (n *namespace) stateOf(name string) state {
	p := slices.IndexFunc(n.plans, func(plan v1alpha1.InstallPlan) bool {
		return slices.Contains(plan.Spec.ClusterServiceVersionNames, name)
	})
	if p < 0 {
		// While a first version is installed, the resolver always fails on the second.
		if len(n.plans) > 0 {
			return state{}
		}
		return state{complaint: n.subscription.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Message}
	}
	if plan := n.plans[p].Status; plan.Phase != v1alpha1.InstallPlanPhaseComplete {
		return state{complaint: strings.TrimPrefix(plan.Message, "retrying execution due to error: ")}
	}

	c := slices.IndexFunc(n.csvs, func(csv v1alpha1.ClusterServiceVersion) bool { return csv.Name == name })
	if c < 0 {
		return state{}
	}
	if n.csvs[c].Status.Phase == v1alpha1.CSVPhaseSucceeded {
		return state{installed: true}
	}
	return state{complaint: cmp.Or(n.refusedPods(), csvComplaint(n.csvs[c].Status))}
}

func (n *namespace) refusedPods() string {
	for _, d := range n.deployments {
		for _, condition := range d.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
				return "its pods are refused: " + condition.Reason
			}
		}
	}
	return ""
}

// csvComplaint looks back, because a CSV that fails goes round through the earlier phases again and again.
func csvComplaint(status v1alpha1.ClusterServiceVersionStatus) string {
	for _, condition := range status.Conditions {
		if condition.Phase == v1alpha1.CSVPhaseFailed {
			return string(condition.Reason) + ": " + generatedName.ReplaceAllString(condition.Message, "")
		}
	}
	for _, requirement := range status.RequirementStatus {
		if requirement.Status != v1alpha1.RequirementStatusReasonPresent && status.Reason == v1alpha1.CSVReasonRequirementsNotMet {
			return requirement.Kind + " " + requirement.Name + ": " + requirement.Message
		}
	}
	if status.Reason == v1alpha1.CSVReasonComponentFailed {
		return generatedName.ReplaceAllString(status.Message, "")
	}
	return ""
}

// generatedName matches the end of a name that differs at each try.
var generatedName = regexp.MustCompile(`-[a-z0-9]{5}"`)
