// Package apiserver says what a Kubernetes API server would refuse. Where it can, it asks the server's own code.
package apiserver

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsconvert "k8s.io/kubernetes/pkg/apis/apps/v1"
	appsvalidation "k8s.io/kubernetes/pkg/apis/apps/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconvert "k8s.io/kubernetes/pkg/apis/core/v1"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/apis/networking"
	networkingconvert "k8s.io/kubernetes/pkg/apis/networking/v1"
	networkingvalidation "k8s.io/kubernetes/pkg/apis/networking/validation"
	"k8s.io/kubernetes/pkg/apis/policy"
	policyconvert "k8s.io/kubernetes/pkg/apis/policy/v1"
	policyvalidation "k8s.io/kubernetes/pkg/apis/policy/validation"
	"k8s.io/kubernetes/pkg/apis/rbac"
	rbacconvert "k8s.io/kubernetes/pkg/apis/rbac/v1"
	rbacvalidation "k8s.io/kubernetes/pkg/apis/rbac/validation"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	schedulingconvert "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	schedulingvalidation "k8s.io/kubernetes/pkg/apis/scheduling/validation"
)

// Object is a typed object of a kind that a bundle can bring onto a cluster.
type Object interface {
	runtime.Object
	metav1.Object
}

// Create returns why the server would refuse a new object.
func Create(object Object) field.ErrorList {
	return slices.Concat(Unversioned(object), strategyFor(object).create(object))
}

// Update returns why the server would refuse to turn old into an object that it would create.
func Update(object, old Object) field.ErrorList {
	if len(Create(object)) > 0 || len(Create(old)) > 0 {
		return nil
	}
	return strategyFor(object).update(object, old)
}

// Unversioned refuses what was exported from a cluster, and still has its resource version.
func Unversioned(object metav1.Object) field.ErrorList {
	if object.GetResourceVersion() == "" {
		return nil
	}
	return field.ErrorList{field.Forbidden(field.NewPath("metadata", "resourceVersion"), "must not be set on a new object")}
}

type strategy struct {
	create func(object Object) field.ErrorList
	update func(object, old Object) field.ErrorList
}

func strategyFor(object Object) strategy {
	switch object.(type) {
	case *appsv1.Deployment:
		return of(appsconvert.SetObjectDefaults_Deployment, appsconvert.Convert_v1_Deployment_To_apps_Deployment,
			createDeployment, updateDeployment)
	case *corev1.Pod:
		return of(coreconvert.SetObjectDefaults_Pod, coreconvert.Convert_v1_Pod_To_core_Pod, createPod, nil)
	case *corev1.Service:
		return of(coreconvert.SetObjectDefaults_Service, coreconvert.Convert_v1_Service_To_core_Service,
			createService, updateService)
	case *corev1.ConfigMap:
		return of(coreconvert.SetObjectDefaults_ConfigMap, coreconvert.Convert_v1_ConfigMap_To_core_ConfigMap,
			corevalidation.ValidateConfigMap, corevalidation.ValidateConfigMapUpdate)
	case *corev1.Secret:
		return of(coreconvert.SetObjectDefaults_Secret, coreconvert.Convert_v1_Secret_To_core_Secret,
			corevalidation.ValidateSecret, corevalidation.ValidateSecretUpdate)
	case *corev1.ServiceAccount:
		return of(nil, coreconvert.Convert_v1_ServiceAccount_To_core_ServiceAccount, corevalidation.ValidateServiceAccount, nil)
	case *rbacv1.Role:
		return of(nil, rbacconvert.Convert_v1_Role_To_rbac_Role, rbacvalidation.ValidateRole, nil)
	case *rbacv1.ClusterRole:
		return of(nil, rbacconvert.Convert_v1_ClusterRole_To_rbac_ClusterRole, createClusterRole, nil)
	case *rbacv1.RoleBinding:
		return of(rbacconvert.SetObjectDefaults_RoleBinding, rbacconvert.Convert_v1_RoleBinding_To_rbac_RoleBinding,
			rbacvalidation.ValidateRoleBinding, rbacvalidation.ValidateRoleBindingUpdate)
	case *rbacv1.ClusterRoleBinding:
		return of(rbacconvert.SetObjectDefaults_ClusterRoleBinding, rbacconvert.Convert_v1_ClusterRoleBinding_To_rbac_ClusterRoleBinding,
			rbacvalidation.ValidateClusterRoleBinding, rbacvalidation.ValidateClusterRoleBindingUpdate)
	case *policyv1.PodDisruptionBudget:
		return of(nil, policyconvert.Convert_v1_PodDisruptionBudget_To_policy_PodDisruptionBudget, createBudget, nil)
	case *networkingv1.NetworkPolicy:
		return of(networkingconvert.SetObjectDefaults_NetworkPolicy, networkingconvert.Convert_v1_NetworkPolicy_To_networking_NetworkPolicy,
			createNetworkPolicy, nil)
	case *schedulingv1.PriorityClass:
		return of(schedulingconvert.SetObjectDefaults_PriorityClass, schedulingconvert.Convert_v1_PriorityClass_To_scheduling_PriorityClass,
			createPriorityClass, schedulingvalidation.ValidatePriorityClassUpdate)
	}
	panic("no validation is known for " + object.GetObjectKind().GroupVersionKind().Kind)
}

// of joins the server's steps for one kind: default, convert to its internal form, validate.
// setDefaults is nil for a kind that has no defaults, and update for one that has no immutable field.
func of[Written, Internal any](
	setDefaults func(*Written),
	convert func(*Written, *Internal, conversion.Scope) error,
	create func(*Internal) field.ErrorList,
	update func(object, old *Internal) field.ErrorList,
) strategy {
	receive := func(object Object) (*Internal, error) {
		received := object.DeepCopyObject().(Object)
		received.SetResourceVersion("1")
		written := any(received).(*Written)
		if setDefaults != nil {
			setDefaults(written)
		}
		internal := new(Internal)
		return internal, convert(written, internal, nil)
	}

	return strategy{
		create: func(object Object) field.ErrorList {
			internal, err := receive(object)
			if err != nil {
				return field.ErrorList{field.InternalError(nil, err)}
			}
			return create(internal)
		},
		update: func(object, old Object) field.ErrorList {
			if update == nil {
				return nil
			}
			// Update has seen both converted.
			internal, _ := receive(object)
			stored, _ := receive(old)
			return update(internal, stored)
		},
	}
}

func createDeployment(d *apps.Deployment) field.ErrorList {
	podutil.DropDisabledTemplateFields(&d.Spec.Template, nil)
	return appsvalidation.ValidateDeployment(d, podutil.GetValidationOptionsFromPodTemplate(&d.Spec.Template, nil))
}

func updateDeployment(d, old *apps.Deployment) field.ErrorList {
	podutil.DropDisabledTemplateFields(&d.Spec.Template, nil)
	return appsvalidation.ValidateDeploymentUpdate(d, old, podutil.GetValidationOptionsFromPodTemplate(&d.Spec.Template, nil))
}

func createPod(pod *core.Pod) field.ErrorList {
	podutil.DropDisabledPodFields(pod, nil)
	options := podutil.GetValidationOptionsFromPodSpecAndMeta(&pod.Spec, nil, &pod.ObjectMeta, nil)
	options.ResourceIsPod = true
	return corevalidation.ValidatePodCreate(pod, options)
}

func createClusterRole(role *rbac.ClusterRole) field.ErrorList {
	return rbacvalidation.ValidateClusterRole(role, rbacvalidation.ClusterRoleValidationOptions{})
}

func createBudget(budget *policy.PodDisruptionBudget) field.ErrorList {
	// The server leaves this kind's metadata to a check that all kinds share.
	return slices.Concat(
		corevalidation.ValidateObjectMeta(&budget.ObjectMeta, true, rbacvalidation.ValidateRBACName, field.NewPath("metadata")),
		policyvalidation.ValidatePodDisruptionBudget(budget, policyvalidation.PodDisruptionBudgetValidationOptions{}),
	)
}

func createNetworkPolicy(p *networking.NetworkPolicy) field.ErrorList {
	return networkingvalidation.ValidateNetworkPolicy(p, networkingvalidation.ValidationOptionsForNetworking(p, nil))
}

func createPriorityClass(class *scheduling.PriorityClass) field.ErrorList {
	return schedulingvalidation.ValidatePriorityClass(class)
}
