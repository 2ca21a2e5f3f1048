package trial

import (
	"context"
	"errors"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/kube"
)

// fakeControllers report that whatever is asked of Kubernetes's controllers and nodes has been done.
type fakeControllers struct{ kube.Cluster }

func (f fakeControllers) run(ctx context.Context) {
	var following sync.WaitGroup
	for api, handle := range map[kube.API]func(context.Context, kube.Ref, *unstructured.Unstructured) error{
		kube.Deployments:  f.rollOut,
		kube.StatefulSets: f.rollOut,
		kube.DaemonSets:   f.rollOut,
		kube.Pods:         f.runPod,
		kube.Namespaces:   f.keepNamespace,

		kube.NewAPI("batch", "v1", "jobs", "Job"):                                f.runJob,
		kube.NewAPI("", "v1", "persistentvolumeclaims", "PersistentVolumeClaim"): f.bindClaim,
		kube.NewAPI("apiregistration.k8s.io", "v1", "apiservices", "APIService"): f.serveAPI,
	} {
		following.Go(func() {
			// An object may go at any time. Any other failure shows in the wait for that object.
			f.Reader.Follow(ctx, api, func(o *unstructured.Unstructured) { _ = handle(ctx, api.RefOf(o), o) })
		})
	}
	following.Wait()
}

func (f fakeControllers) report(ctx context.Context, ref kube.Ref, status any) error {
	return f.Writer.Patch(ctx, ref, kube.Fields{"status": status}, "status")
}

// rollOut has one status for three kinds, since the server drops the fields that a kind lacks.
func (f fakeControllers) rollOut(ctx context.Context, ref kube.Ref, o *unstructured.Unstructured) error {
	if observed, _, _ := unstructured.NestedInt64(o.Object, "status", "observedGeneration"); observed == o.GetGeneration() {
		return nil
	}
	status := kube.Fields{"observedGeneration": o.GetGeneration(), "conditions": []kube.Fields{
		{"type": "Available", "status": "True"},
		{"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"},
	}}
	pods, _, _ := unstructured.NestedInt64(o.Object, "spec", "replicas")
	for _, count := range []string{"replicas", "currentReplicas", "updatedReplicas", "readyReplicas", "availableReplicas"} {
		status[count] = pods
	}
	return f.report(ctx, ref, status)
}

func (f fakeControllers) runPod(ctx context.Context, ref kube.Ref, o *unstructured.Unstructured) error {
	if policy, _, _ := unstructured.NestedString(o.Object, "spec", "restartPolicy"); policy != string(corev1.RestartPolicyAlways) {
		return f.report(ctx, ref, corev1.PodStatus{Phase: corev1.PodSucceeded})
	}
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
	return f.report(ctx, ref, corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{ready}})
}

// runJob fails one whose pod the server would refuse, as it does where a hook runs before its ServiceAccount is made.
func (f fakeControllers) runJob(ctx context.Context, ref kube.Ref, o *unstructured.Unstructured) error {
	if _, started, _ := unstructured.NestedString(o.Object, "status", "startTime"); started {
		return nil
	}
	template, _, _ := unstructured.NestedMap(o.Object, "spec", "template")
	pod := &unstructured.Unstructured{Object: template}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	pod.SetNamespace(ref.Namespace)
	pod.SetGenerateName(ref.Name + "-")

	now := metav1.Now()
	status := batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: jobConditions("", batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)}
	if _, err := f.Writer.Create(ctx, kube.Pods, pod, metav1.DryRunAll); apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		status = batchv1.JobStatus{StartTime: &now, Conditions: jobConditions(errors.Unwrap(err).Error(), batchv1.JobFailureTarget, batchv1.JobFailed)}
	}
	return f.report(ctx, ref, status)
}

func jobConditions(message string, types ...batchv1.JobConditionType) []batchv1.JobCondition {
	var conditions []batchv1.JobCondition
	for _, each := range types {
		conditions = append(conditions, batchv1.JobCondition{Type: each, Status: corev1.ConditionTrue, Message: message})
	}
	return conditions
}

func (f fakeControllers) bindClaim(ctx context.Context, ref kube.Ref, _ *unstructured.Unstructured) error {
	return f.report(ctx, ref, corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound})
}

// keepNamespace gives a new one its default ServiceAccount, and lets a deleted one go.
func (f fakeControllers) keepNamespace(ctx context.Context, ref kube.Ref, o *unstructured.Unstructured) error {
	if o.GetDeletionTimestamp() == nil {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Name, Name: "default"}}
		return f.Writer.Apply(ctx, kube.NewObject(kube.ServiceAccounts, account))
	}
	unstructured.RemoveNestedField(o.Object, "spec", "finalizers")
	return f.Writer.Replace(ctx, kube.Namespaces, o, "finalize")
}
