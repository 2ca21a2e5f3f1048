package controller

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
	// These two are kstatus's, by which Flux and others tell a wait from a fault. Each exists only while it is true.
	reconciling = "Reconciling"
	stalled     = "Stalled"
	// These two are reasons of Ready as well.
	suspended  = "Suspended"
	rolledBack = "RolledBack"
)

// The types of conditions that need a person's attention, and do not keep the release from being ready.
const (
	objectsKept       = "ObjectsKept"
	namespaceMissing  = "NamespaceMissing"
	oldClientsTrusted = "OldClientsTrusted"
	// This is also the reason for which such a spec is refused.
	unknownValues = "UnknownValues"
)

// The reasons of Deployed, ReleaseFailed and Irreconcilable.
const (
	installSuccessful = "InstallSuccessful"
	upgradeSuccessful = "UpgradeSuccessful"
	installError      = "InstallError"
	upgradeError      = "UpgradeError"
	uninstallError    = "UninstallError"
	reconcileError    = "ReconcileError"
	unsafeVersion     = "UnsafeVersion"
)

// The reasons of Ready, besides the type of a condition that reports a failure.
const (
	rolledOut       = "RolledOut"
	applying        = "Applying"
	waitingForHook  = "WaitingForHook"
	rollingOut      = "RollingOut"
	rolloutStuck    = "RolloutStuck"
	contested       = "Contested"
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
		if res.set(metav1.Condition{Type: failed.condition, Status: metav1.ConditionTrue, Reason: failed.reason, Message: err.Error()}) {
			r.event(res, corev1.EventTypeWarning, failed.reason, err.Error())
		}
	}

	r.warn(res, suspended, "BySpec", reached.suspension)
	res.status.Drift = nil
	for _, drift := range reached.drift {
		res.status.Drift = append(res.status.Drift, res.brief(drift))
	}

	readiness := readinessOf(res, reached, failed)
	isReady := readiness.Status == metav1.ConditionTrue
	if isReady && !meta.IsStatusConditionTrue(res.saved.Conditions, ready) {
		r.event(res, corev1.EventTypeNormal, ready, "version "+res.status.Version+" has rolled out")
	}
	if stall := stallOf(readiness, failed); stall.Reason != "" {
		if res.setStalled(readiness, stall) && err == nil {
			r.event(res, corev1.EventTypeWarning, stall.Reason, stall.Message)
		}
	} else {
		res.setReady(readiness)
	}
	observeReady(res.key(), isReady)
	return client.IgnoreNotFound(res.save(ctx))
}

func readinessOf(res *resource, reached result, failed failure) metav1.Condition {
	switch {
	case failed.error != nil:
		return notReady(failed.condition, "the condition "+failed.condition+" has the cause")
	case reached.suspension != "":
		return notReady(suspended, "the operator is suspended")
	case reached.hook != nil:
		return notReady(waitingForHook, reached.hook.Message)
	case res.isDeleted():
		return notReady(uninstalling, "waiting for "+strings.Join(reached.awaited, ", "))
	case reached.rollback != "":
		return notReady(rolledBack, fmt.Sprintf("%s. The spec is not applied until its next edit, or until the annotation %s is removed", reached.rollback, RollbackAnnotation))
	case len(reached.drift) > 0:
		return notReady(contested, "somebody keeps undoing the repairs, which now wait: "+strings.Join(reached.drift, "; ")+". Stop them, or put their change in the spec")
	case len(reached.awaited) > 0 && meta.IsStatusConditionTrue(res.status.Conditions, grantsMissing):
		return notReady(grantsMissing, meta.FindStatusCondition(res.status.Conditions, grantsMissing).Message)
	case len(reached.stuck) > 0:
		return notReady(rolloutStuck, "no progress for "+strings.Join(reached.stuck, "; "))
	case len(reached.awaited) > 0:
		return notReady(rollingOut, "waiting for "+strings.Join(reached.awaited, ", "))
	}
	return metav1.Condition{Type: ready, Status: metav1.ConditionTrue, Reason: rolledOut}
}

// stallOf gives the condition Stalled if waiting will not help, or else one with no reason.
func stallOf(readiness metav1.Condition, failed failure) metav1.Condition {
	stall := metav1.Condition{Type: stalled, Status: metav1.ConditionTrue}
	switch {
	case failed.error != nil && !isPassing(failed.error):
		stall.Reason, stall.Message = failed.reason, failed.Error()
	case slices.Contains([]string{rolloutStuck, contested, rolledBack, grantsMissing}, readiness.Reason):
		stall.Reason, stall.Message = readiness.Reason, readiness.Message
	}
	return stall
}

// isPassing finds an error that says nothing about the spec, such as a webhook or an API server that is restarting.
func isPassing(err error) bool {
	_, isNetwork := errors.AsType[net.Error](err)
	return isNetwork || apierrors.IsInternalError(err) || apierrors.IsServiceUnavailable(err) ||
		apierrors.IsTooManyRequests(err) || apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err)
}

// warn sets a condition, and sends an event when it changes. An empty message removes it.
func (e environment) warn(res *resource, conditionType, reason, message string) {
	if message == "" {
		meta.RemoveStatusCondition(&res.status.Conditions, conditionType)
	} else if res.set(metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message}) {
		e.event(res, corev1.EventTypeWarning, conditionType, message)
	}
}

func (e environment) event(res *resource, eventType, reason, message string) {
	e.events.Eventf(res.Object, nil, eventType, reason, "Reconcile", "%s", res.brief(message))
}

func notReady(reason, message string) metav1.Condition {
	return metav1.Condition{Type: ready, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

// set reports whether the condition has changed.
func (r *resource) set(condition metav1.Condition) bool {
	condition.ObservedGeneration, condition.Message = r.GetGeneration(), r.brief(condition.Message)
	return meta.SetStatusCondition(&r.status.Conditions, condition)
}

// setReady is for a release that is ready, or on its way there.
func (r *resource) setReady(readiness metav1.Condition) {
	r.observe(readiness)
	meta.RemoveStatusCondition(&r.status.Conditions, stalled)
	if readiness.Status == metav1.ConditionTrue || readiness.Reason == suspended {
		meta.RemoveStatusCondition(&r.status.Conditions, reconciling)
	} else {
		r.set(metav1.Condition{Type: reconciling, Status: metav1.ConditionTrue, Reason: readiness.Reason, Message: readiness.Message})
	}
}

// setStalled reports whether that is news.
func (r *resource) setStalled(readiness, stall metav1.Condition) bool {
	r.observe(readiness)
	meta.RemoveStatusCondition(&r.status.Conditions, reconciling)
	return r.set(stall)
}

// observe sets Ready, and says for which generation it holds.
func (r *resource) observe(readiness metav1.Condition) {
	r.set(metav1.Condition{Type: initialized, Status: metav1.ConditionTrue, Reason: "Watched"})
	r.set(readiness)
	r.status.ObservedGeneration = r.GetGeneration()
}

func (r *resource) setDeployed(revision revision, running string) {
	reason := upgradeSuccessful
	if revision.Number == 1 {
		reason = installSuccessful
	}
	// It has no generation, because it may describe an earlier spec.
	meta.SetStatusCondition(&r.status.Conditions,
		metav1.Condition{Type: deployed, Status: metav1.ConditionTrue, Reason: reason, Message: revision.Notes})
	r.status.Version = running
	r.status.DeployedRelease = &deployedRelease{Name: r.GetName()}
}

// deployedNotes gives nothing before the first install has ended.
func (r *resource) deployedNotes() string {
	if condition := meta.FindStatusCondition(r.status.Conditions, deployed); condition != nil {
		return condition.Message
	}
	return ""
}

// brief readies a message for the status or an event. It hides what valuesFrom has brought in.
func (r *resource) brief(message string) string { return brief(r.asked.mask.hide(message)) }

// brief cuts a message to what an event may hold. It keeps the end too, where the server gives its reason.
func brief(message string) string {
	const half = 490
	if len(message) <= 2*half+utf8.UTFMax {
		return message
	}
	return strings.ToValidUTF8(message[:half]+" … "+message[len(message)-half:], "")
}
