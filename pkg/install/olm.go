package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// olmRoute installs through OLM v0.
type olmRoute struct {
	*installer
	// hasGroup is true if the namespace has an OperatorGroup, since a second one would break every operator in it.
	hasGroup bool
}

func newOLMRoute(ctx context.Context, i *installer) (route, error) {
	groups, err := list[olmv1.OperatorGroup](ctx, i.Cluster, operatorGroups, i.Namespace, "")
	if err != nil {
		return nil, err
	}
	if len(groups) > 1 {
		return nil, fmt.Errorf("the namespace %s has %d OperatorGroups, and OLM installs nothing until there is one", i.Namespace, len(groups))
	}
	for _, group := range groups {
		if targets := group.Spec.TargetNamespaces; len(targets) > 0 && !slices.Equal(targets, []string{i.Namespace}) {
			return nil, fmt.Errorf("the OperatorGroup %s/%s targets %s, but the operator supports only its own namespace or all: choose another --namespace",
				i.Namespace, group.Name, strings.Join(targets, ", "))
		}
	}
	return olmRoute{i, len(groups) > 0}, nil
}

func (o olmRoute) prepare(ctx context.Context) error {
	if !o.hasGroup {
		if err := o.apply(ctx, o.operatorGroup()); err != nil {
			return err
		}
	}
	if err := o.serveCatalog(ctx); err != nil {
		return err
	}
	approval := o.Approval
	if len(o.path) > 0 {
		approval = v1alpha1.ApprovalManual // OLM alone would not wait between hops
	}
	if err := o.apply(ctx, o.subscription(approval)); err != nil {
		return err
	}
	o.Say(fmt.Sprintf("Subscribed to channel %s", o.channel.Name))
	return o.withdrawStrayPlan(ctx)
}

func (o olmRoute) finish(ctx context.Context) error { return o.apply(ctx, o.subscription(o.Approval)) }

func (o olmRoute) serveCatalog(ctx context.Context) error {
	name := catalogMeta(o.Config, o.Namespace).Name
	itsPods := "olm.catalogSource=" + name
	before, err := get[header](ctx, o.Cluster, catalogSources, o.Namespace, name)
	if err != nil {
		return err
	}
	// OLM would notice a newer catalog only at its next poll.
	if digest := o.offer.CatalogDigest; before != nil && (before.Annotations[digestAnnotation] != digest || digest == "" && len(o.path) > 0) {
		if err := o.deleteAll(ctx, pods, o.Namespace, itsPods, nil); err != nil {
			return err
		}
	}
	if err := o.apply(ctx, o.catalogSource()); err != nil {
		return err
	}
	err = o.await(ctx, "the catalog", func() error {
		source, err := need[v1alpha1.CatalogSource](ctx, o.Cluster, catalogSources, o.Namespace, name)
		if err != nil {
			return err
		}
		if connection := source.Status.GRPCConnectionState; connection == nil || connection.LastObservedState != "READY" {
			return errors.Join(errors.New(sentence("OLM has no connection to "+o.offer.CatalogImage, source.Status.Message)), o.podTrouble(ctx, o.Namespace, itsPods))
		}
		return nil
	})
	if err == nil {
		o.Say("OLM serves the catalog " + o.offer.CatalogImage)
	}
	return err
}

func (o olmRoute) move(ctx context.Context, v version.Version) error {
	if o.installed == nil || *o.installed != v {
		if err := o.approve(ctx, v); err != nil {
			return err
		}
	}
	return o.running(ctx, v)
}

// running does not trust the Subscription's status, which names a version long before that works.
func (o olmRoute) running(ctx context.Context, v version.Version) error {
	name := o.Config.Package
	_, digest := o.subscriptionConfig()
	return o.await(ctx, v.CSVName(name), func() error {
		if err := o.planFailure(ctx, v); err != nil {
			return err
		}
		if err := o.lendPullSecrets(ctx); err != nil {
			return err
		}
		all, err := o.packageCSVs(ctx, name, o.Namespace)
		if err != nil {
			return err
		}
		for _, csv := range slices.Backward(all) {
			if csv.Name != v.CSVName(name) || csv.Status.Phase != v1alpha1.CSVPhaseSucceeded {
				return errors.Join(errors.New(csvState(csv)), o.operatorRolledOut(ctx, o.Config, o.Namespace))
			}
		}
		deployment, err := need[appsv1.Deployment](ctx, o.Cluster, deployments, o.Namespace, name)
		if err != nil {
			return err
		}
		if variable(deployment, configVariable).Value != digest {
			return errors.New("OLM has not brought the Subscription's config to the Deployment")
		}
		return o.rolledOut(ctx, deployment)
	})
}

func csvState(csv v1alpha1.ClusterServiceVersion) string {
	state := sentence(fmt.Sprintf("%s is %s", csv.Name, csv.Status.Phase), csv.Status.Message)
	for _, requirement := range csv.Status.RequirementStatus {
		if csv.Status.Phase == v1alpha1.CSVPhasePending && requirement.Status != v1alpha1.RequirementStatusReasonPresent {
			return sentence(state, requirement.Kind+" "+requirement.Name, requirement.Message)
		}
	}
	return state
}

// lendPullSecrets does what a Subscription cannot. Each InstallPlan resets the ServiceAccount, so it is done at each hop.
func (o olmRoute) lendPullSecrets(ctx context.Context) error {
	name, wanted := o.pod.ServiceAccountName, o.pullSecrets()
	if len(wanted) == 0 && len(o.earlier.PullSecrets) == 0 {
		return nil
	}
	if _, err := need[header](ctx, o.Cluster, serviceAccounts, o.Namespace, name); err != nil {
		return err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: o.Namespace}, ImagePullSecrets: wanted}
	if err := o.apply(ctx, newObject(serviceAccounts, account)); err != nil {
		return err
	}
	running, err := list[corev1.Pod](ctx, o.Cluster, pods, o.Namespace, labels.FormatLabels(operator.Labels(o.Config)))
	for _, pod := range running {
		lacks := func(secret corev1.LocalObjectReference) bool {
			return !slices.Contains(pod.Spec.ImagePullSecrets, secret)
		}
		if slices.ContainsFunc(wanted, lacks) {
			return errors.Join(errors.New("the operator's pod was made before it had the pull secret"), o.delete(ctx, pods, o.Namespace, pod.Name))
		}
	}
	return err
}
