package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// AwaitRunning does not trust the Subscription's status, which names a version long before that works.
func (o olm) AwaitRunning(ctx context.Context, v version.Version) error {
	csvName := v.CSVName(o.plan.Config.Package)

	return o.cluster.Waiter.Until(ctx, csvName, func() error {
		if err := o.checkInstallPlan(ctx, csvName); err != nil {
			return err
		}
		if err := o.lendPullSecrets(ctx); err != nil {
			return err
		}
		if err := o.checkCSVs(ctx, csvName); err != nil {
			return err
		}
		return o.checkDeployment(ctx)
	})
}

// checkInstallPlan is nil once the CSV's InstallPlan is complete, or is no longer the current one.
func (o olm) checkInstallPlan(ctx context.Context, csvName string) error {
	_, installPlan, err := o.currentPlan(ctx)
	if err != nil {
		return err
	}
	if !installs(installPlan, csvName) || !installPlan.Spec.Approved {
		return nil
	}

	switch status := installPlan.Status; status.Phase {
	case v1alpha1.InstallPlanPhaseComplete:
		return nil
	case v1alpha1.InstallPlanPhaseFailed:
		cause := status.GetCondition(v1alpha1.InstallPlanInstalled).Message
		return kube.Finalf("%w\nOLM does not try again. Mend the cause, then run uninstall and install; the CRDs and their objects stay",
			kube.Reason("the InstallPlan "+installPlan.Name+" has failed", cause))
	default:
		return kube.Reason(fmt.Sprintf("the InstallPlan %s is %s", installPlan.Name, status.Phase), status.Message)
	}
}

// checkCSVs is nil once the package has no CSV but the named one, and that has succeeded.
func (o olm) checkCSVs(ctx context.Context, csvName string) error {
	csvs, err := packageCSVs(ctx, o.cluster.Reader, o.plan.Config.Package, o.plan.Namespace)
	if err != nil {
		return err
	}

	for _, csv := range slices.Backward(csvs) {
		if csv.Name != csvName || csv.Status.Phase != v1alpha1.CSVPhaseSucceeded {
			return errors.Join(csvState(csv), o.cluster.Reader.CheckRollout(ctx, o.plan.Operator()))
		}
	}
	return nil
}

func csvState(csv v1alpha1.ClusterServiceVersion) error {
	phase := fmt.Sprintf("%s is %s", csv.Name, csv.Status.Phase)

	if csv.Status.Phase == v1alpha1.CSVPhasePending {
		for _, requirement := range csv.Status.RequirementStatus {
			if requirement.Status != v1alpha1.RequirementStatusReasonPresent {
				return kube.Reason(phase, csv.Status.Message, requirement.Kind+" "+requirement.Name, requirement.Message)
			}
		}
	}
	return kube.Reason(phase, csv.Status.Message)
}

func (o olm) checkDeployment(ctx context.Context) error {
	deployment, err := kube.Need[appsv1.Deployment](ctx, o.cluster.Reader, o.plan.Operator())
	if err != nil {
		return err
	}

	if kube.Variable(deployment, configVariable).Value != o.options.digest {
		return errors.New("OLM has not brought the Subscription's config to the Deployment")
	}
	return o.cluster.Reader.CheckRollout(ctx, o.plan.Operator())
}

// lendPullSecrets does what a Subscription cannot. Each InstallPlan resets the ServiceAccount, so it is done at each hop.
func (o olm) lendPullSecrets(ctx context.Context) error {
	wanted := o.plan.Settings.pullSecretRefs()
	if len(wanted) == 0 && !o.hadPullSecrets {
		return nil
	}

	account := kube.NewObject(kube.ServiceAccounts, &corev1.ServiceAccount{
		ObjectMeta:       metav1.ObjectMeta{Name: o.options.serviceAccount, Namespace: o.plan.Namespace},
		ImagePullSecrets: wanted,
	})
	// The account is OLM's to make.
	if _, err := kube.Need[kube.Header](ctx, o.cluster.Reader, account.Ref); err != nil {
		return err
	}
	if err := o.cluster.Writer.Apply(ctx, account); err != nil {
		return err
	}
	return o.replacePodWithout(ctx, wanted)
}

// replacePodWithout deletes an operator's pod that lacks one of the secrets, and then returns a reason to wait.
func (o olm) replacePodWithout(ctx context.Context, secrets []corev1.LocalObjectReference) error {
	selector := labels.FormatLabels(operator.Labels(o.plan.Config))
	pods, err := kube.List[corev1.Pod](ctx, o.cluster.Reader, kube.Pods.In(o.plan.Namespace).Labelled(selector))
	if err != nil {
		return err
	}

	for _, pod := range pods {
		for _, secret := range secrets {
			if !slices.Contains(pod.Spec.ImagePullSecrets, secret) {
				err := o.cluster.Writer.Delete(ctx, kube.Pods.Named(pod.Namespace, pod.Name))
				return errors.Join(errors.New("the operator's pod was made before it had the pull secret"), err)
			}
		}
	}
	return nil
}
