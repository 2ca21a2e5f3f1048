package apply

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// The marks of Helm and of operator-sdk's helm-operator. Objects in clusters have them, so they never change.
const (
	// ChartLabel is on all that the controller makes, and so selects what it watches.
	ChartLabel = "helm.sdk.operatorframework.io/chart"

	managedByLabel             = "app.kubernetes.io/managed-by"
	releaseNameAnnotation      = "meta.helm.sh/release-name"
	releaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
	policyAnnotation           = "helm.sh/resource-policy"
	primaryAnnotation          = "operator-sdk/primary-resource"
	primaryTypeAnnotation      = "operator-sdk/primary-resource-type"
)

// Owner is the resource that a release belongs to. The release has its name and namespace.
type Owner struct {
	Release types.NamespacedName
	Chart   string
	Kind    schema.GroupKind

	reference metav1.OwnerReference
}

// NewOwner describes a resource that installs the named chart.
func NewOwner(resource *Object, chart string) Owner {
	kind := resource.GroupVersionKind()
	reference := metav1.NewControllerRef(resource, kind)
	// The resource's finalizer waits for the objects. And OpenShift refuses this flag for up to 30 seconds after a CRD is made.
	reference.BlockOwnerDeletion = nil

	return Owner{
		Release:   types.NamespacedName{Namespace: resource.GetNamespace(), Name: resource.GetName()},
		Chart:     chart,
		Kind:      kind.GroupKind(),
		reference: *reference,
	}
}

// Mark makes o a part of the release. Where it can, it also hands o to the garbage collector, unless pods that
// outlive the release may depend on it.
func (w Owner) Mark(o *Object) {
	if o.GetNamespace() != w.Release.Namespace || IsKept(o) || isAccess(o) {
		w.MarkUncollected(o)
		return
	}
	w.markForHelm(o)
	o.SetOwnerReferences([]metav1.OwnerReference{w.reference})
}

// MarkUncollected makes o a part of the release that only the controller deletes.
func (w Owner) MarkUncollected(o *Object) {
	w.markForHelm(o)
	Annotate(o, primaryAnnotation, w.Release.String())
	Annotate(o, primaryTypeAnnotation, w.Kind.String())
}

func (w Owner) markForHelm(o *Object) {
	labels := map[string]string{}
	maps.Copy(labels, o.GetLabels())
	labels[managedByLabel] = "Helm"
	labels[ChartLabel] = w.Chart
	o.SetLabels(labels)

	Annotate(o, releaseNameAnnotation, w.Release.Name)
	Annotate(o, releaseNamespaceAnnotation, w.Release.Namespace)
}

// WithoutMarks returns a copy of o that has nothing of what tools write to keep track of it.
func WithoutMarks(o *Object) *Object {
	bare := o.DeepCopy()
	bare.SetOwnerReferences(nil)
	for field, marks := range map[string][]string{
		"labels": {managedByLabel, ChartLabel},
		"annotations": {
			releaseNameAnnotation, releaseNamespaceAnnotation, primaryAnnotation, primaryTypeAnnotation, appliedAnnotation,
			corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/revision",
		},
	} {
		held := child(child(bare.Object, "metadata"), field)
		maps.DeleteFunc(held, func(key string, _ any) bool { return slices.Contains(marks, key) })
		if len(held) == 0 {
			delete(child(bare.Object, "metadata"), field)
		}
	}
	return bare
}

// Marks are the annotations by which a release may take over an object.
func Marks(release types.NamespacedName) map[string]string {
	return map[string]string{releaseNameAnnotation: release.Name, releaseNamespaceAnnotation: release.Namespace}
}

// Owns reports whether o is marked as a part of the release.
func (w Owner) Owns(o metav1.Object) bool {
	release, marked := ReleaseOf(o)
	return marked && release == w.Release
}

// ReleaseOf returns the Helm release that o is marked with.
func ReleaseOf(o metav1.Object) (release types.NamespacedName, marked bool) {
	annotations := o.GetAnnotations()
	release = types.NamespacedName{Namespace: annotations[releaseNamespaceAnnotation], Name: annotations[releaseNameAnnotation]}
	return release, release.Name != "" && release.Namespace != ""
}

// IsKept reports whether o must outlive its release.
func IsKept(o metav1.Object) bool {
	return strings.EqualFold(strings.TrimSpace(o.GetAnnotations()[policyAnnotation]), "keep")
}
