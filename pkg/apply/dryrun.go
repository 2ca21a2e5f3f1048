package apply

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// everyonesRole grants only what every user has, so anyone may bind it.
const everyonesRole = "system:basic-user"

// Create makes an object. An aggregated ClusterRole is put under its own URL, which creates it too: only there does
// Kubernetes know its name, and so honour a right to "escalate" that is limited to that name.
func Create(ctx context.Context, cluster client.Client, o *Object) error {
	if IsAggregated(o) {
		return cluster.Update(ctx, o)
	}
	return cluster.Create(ctx, o)
}

// TryCreate creates an object as a dry run. The server does not get as far as validating one whose namespace, role or
// account is missing, so where a sibling will bring those, it is tried with stand-ins that exist.
func TryCreate(ctx context.Context, cluster client.Client, o *Object, siblings []*Object) error {
	dryRun := client.NewDryRunClient(cluster)
	err := Create(ctx, dryRun, o.DeepCopy())
	isRefusedPod := o.GetKind() == "Pod" && apierrors.IsForbidden(err)
	if !apierrors.IsNotFound(err) && !isRefusedPod {
		return err
	}

	coming := RefsOf(siblings)
	standIn := o.DeepCopy()
	if role, binds := roleOf(o); binds && slices.Contains(coming, role) {
		standIn.Object["roleRef"] = map[string]any{"apiGroup": rbacv1.GroupName, "kind": "ClusterRole", "name": everyonesRole}
	}
	account, _, _ := unstructured.NestedString(o.Object, "spec", "serviceAccountName")
	if slices.Contains(coming, Ref{Kind: "ServiceAccount", Namespace: o.GetNamespace(), Name: account}) {
		unstructured.RemoveNestedField(standIn.Object, "spec", "serviceAccountName")
	}
	if slices.Contains(coming, Ref{Kind: "Namespace", Name: o.GetNamespace()}) {
		standIn.SetNamespace(metav1.NamespaceDefault)
	}
	return client.IgnoreAlreadyExists(dryRun.Create(ctx, standIn))
}

// LacksNamespace reports whether an object was refused because its namespace is gone, or is being deleted.
func LacksNamespace(err error) bool {
	refusal, refused := errors.AsType[*apierrors.StatusError](err)
	isGone := refused && apierrors.IsNotFound(err) && refusal.ErrStatus.Details != nil && refusal.ErrStatus.Details.Kind == "namespaces"
	return isGone || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

func roleOf(binding *Object) (role Ref, binds bool) {
	ref, binds, _ := unstructured.NestedStringMap(binding.Object, "roleRef")
	role = Ref{Group: rbacv1.GroupName, Kind: ref["kind"], Name: ref["name"]}
	if role.Kind == "Role" {
		role.Namespace = binding.GetNamespace()
	}
	return role, binds
}
