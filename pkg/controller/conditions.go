package controller

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The types of conditions.
const (
	initialized    = "Initialized"
	deployed       = "Deployed"
	releaseFailed  = "ReleaseFailed"
	irreconcilable = "Irreconcilable"
	ready          = "Ready"
)

// The reasons of Deployed, ReleaseFailed and Irreconcilable.
const (
	installSuccessful = "InstallSuccessful"
	upgradeSuccessful = "UpgradeSuccessful"
	installError      = "InstallError"
	upgradeError      = "UpgradeError"
	uninstallError    = "UninstallError"
	reconcileError    = "ReconcileError"
)

// The reasons of Ready, besides the type of a condition that reports a failure.
const (
	rolledOut       = "RolledOut"
	applying        = "Applying"
	waitingForHook  = "WaitingForHook"
	rollingOut      = "RollingOut"
	uninstalling    = "Uninstalling"
	operatorStopped = "OperatorStopped"
)

// report writes the end of a reconcile to the resource's status and to the metrics. An unchanged status is not written.
func (r *reconciler) report(ctx context.Context, res *resource, reached result, err error) error {
	failed, hasCondition := errors.AsType[failure](err)
	if !hasCondition {
		failed = failure{err, irreconcilable, reconcileError}
	}

	for _, condition := range []string{releaseFailed, irreconcilable} {
		if err == nil || failed.condition != condition {
			meta.RemoveStatusCondition(&res.status.Conditions, condition)
		}
	}
	if err != nil {
		message := brief(err.Error())
		if res.set(metav1.Condition{Type: failed.condition, Status: metav1.ConditionTrue, Reason: failed.reason, Message: message}) {
			r.events.Eventf(res.Object, nil, corev1.EventTypeWarning, failed.reason, "Apply", "%s", message)
		}
	}

	readiness := readinessOf(res, reached, failed)
	isReady := readiness.Status == metav1.ConditionTrue
	if isReady && !meta.IsStatusConditionTrue(res.saved.Conditions, ready) {
		r.events.Eventf(res.Object, nil, corev1.EventTypeNormal, ready, "Observe", "version %s has rolled out", res.status.Version)
	}
	res.setReady(readiness)
	observeReady(res.key(), isReady)
	return client.IgnoreNotFound(res.save(ctx))
}

func readinessOf(res *resource, reached result, failed failure) metav1.Condition {
	switch {
	case failed.error != nil:
		return notReady(failed.condition, "the condition "+failed.condition+" has the cause")
	case reached.hook != nil:
		return notReady(waitingForHook, reached.hook.Message)
	case res.isDeleted():
		return notReady(uninstalling, "waiting for "+strings.Join(reached.awaited, ", "))
	case len(reached.awaited) > 0 && meta.IsStatusConditionTrue(res.status.Conditions, grantsMissing):
		return notReady(grantsMissing, meta.FindStatusCondition(res.status.Conditions, grantsMissing).Message)
	case len(reached.awaited) > 0:
		return notReady(rollingOut, "waiting for "+strings.Join(reached.awaited, ", "))
	}
	return metav1.Condition{Type: ready, Status: metav1.ConditionTrue, Reason: rolledOut}
}

func notReady(reason, message string) metav1.Condition {
	return metav1.Condition{Type: ready, Status: metav1.ConditionFalse, Reason: reason, Message: brief(message)}
}

// set reports whether the condition has changed.
func (r *resource) set(condition metav1.Condition) bool {
	condition.ObservedGeneration = r.GetGeneration()
	return meta.SetStatusCondition(&r.status.Conditions, condition)
}

// setReady also says for which generation it holds.
func (r *resource) setReady(readiness metav1.Condition) {
	r.set(metav1.Condition{Type: initialized, Status: metav1.ConditionTrue, Reason: "Watched"})
	r.set(readiness)
	r.status.ObservedGeneration = r.GetGeneration()
}

func (r *resource) setDeployed(revision revision) {
	reason := upgradeSuccessful
	if revision.Number == 1 {
		reason = installSuccessful
	}
	// It has no generation, because it may describe an earlier spec.
	meta.SetStatusCondition(&r.status.Conditions,
		metav1.Condition{Type: deployed, Status: metav1.ConditionTrue, Reason: reason, Message: revision.Notes})
	r.status.Version = strings.TrimPrefix(revision.Version, "v")
	r.status.DeployedRelease = &deployedRelease{Name: r.GetName()}
}

// deployedNotes gives nothing before the first install has ended.
func (r *resource) deployedNotes() string {
	if condition := meta.FindStatusCondition(r.status.Conditions, deployed); condition != nil {
		return condition.Message
	}
	return ""
}

// brief cuts a message to what an event may hold. It keeps the end too, where the server gives its reason.
func brief(message string) string {
	const half = 490
	if len(message) <= 2*half+utf8.UTFMax {
		return message
	}
	return strings.ToValidUTF8(message[:half]+" … "+message[len(message)-half:], "")
}
