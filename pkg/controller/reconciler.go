// Package controller makes a Helm release of each resource of one kind, whose spec is the chart's values.
//
// One reconcile renders if it must (render.go), rolls a new revision out if the render differs (rollout.go), corrects
// drift and reads the workloads (drift.go), and reports (conditions.go). Each step finds its progress in the cluster,
// so a kill at any point loses nothing. What is kept in memory only saves work.
package controller

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/openshift"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// Settings say what to install.
type Settings struct {
	Chart *render.Chart
	// Namespaces are those whose resources are watched, or none for all.
	Namespaces []string
	// OperatorCondition is empty unless OLM v0 runs the operator.
	OperatorCondition types.NamespacedName
	// Grants are what the chart's pods need on OpenShift.
	Grants openshift.Policy
	// Period is the longest time between two reconciles of a resource.
	Period      time.Duration
	Concurrency int
}

func (s Settings) kind() schema.GroupVersionKind { return s.Chart.Settings.Resource.GroupVersionKind() }

// environment is what every installation works with.
type environment struct {
	Settings
	// cluster reads from the API server, never from the cache.
	cluster client.Client
	// secrets is for Helm's storage driver.
	secrets     typedcore.SecretsGetter
	discovery   discovery.DiscoveryInterface
	watches     *watches
	permissions *permissions
	events      events.EventRecorder
	now         func() time.Time
}

type reconciler struct {
	environment
	// hold is nil without OLM v0.
	hold *upgradeHold

	mu            sync.Mutex
	installations map[types.NamespacedName]*installation
}

// result is how far a step has come. The zero result says that it is done.
type result struct {
	// again says that the step has changed something, and all is to be read anew.
	again bool
	hook  *apply.WaitingHook
	// awaited names the objects that are not ready, or not gone.
	awaited []string
	// stuck says why those of them that have stopped making progress are not ready.
	stuck        []string
	arePodsStuck bool
	// drift has the changes that are not undone: the operator is suspended, or somebody keeps undoing the repair.
	drift []string
	// suspension and rollback say why the release does not follow the spec.
	suspension, rollback string
	// within is when something will have changed that no watch would report, or zero.
	within time.Duration
	// dueIn shortens the period of a release that is as it should be: a certificate is due, a grace ends, or a pod may crash.
	dueIn time.Duration
}

// soon is how often to look at what no watch reports.
const soon = 2 * time.Second

// lookAgain shortens the time to the next reconcile.
func (r *result) lookAgain(within time.Duration) { r.within = min(cmp.Or(r.within, within), within) }

// stops reports whether the next step must wait for a later reconcile.
func (r result) stops() bool { return r.again || r.hook != nil }

// failure is an error with the condition that reports it. Any other error makes the resource Irreconcilable.
type failure struct {
	error
	condition, reason string
}

func (f failure) Unwrap() error { return f.error }

func releaseFailure(err error, reason string) error {
	if err == nil {
		return nil
	}
	return failure{err, releaseFailed, reason}
}

func (r *reconciler) Reconcile(ctx context.Context, key reconcile.Request) (reconcile.Result, error) {
	res, err := readResource(ctx, r.cluster, r.kind(), key.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if res == nil || res.isReleased() {
		r.forget(key.NamespacedName)
		r.hold.wake()
		return reconcile.Result{}, r.keepPolicy(ctx, "")
	}

	res.asked = r.readRequest(ctx, res)

	var reached result
	var grantsErr error
	switch installation := r.installationOf(res); {
	case res.asked.Suspend:
		reached, err = installation.watchOnly(ctx, res)
	case res.isDeleted():
		reached, err = installation.finalize(ctx, res)
		err = releaseFailure(err, uninstallError)
	default:
		reached, err = installation.reconcile(ctx, res)
		err = errors.Join(err, r.keepPolicy(ctx, ""))
		grantsErr = installation.checkGrants(ctx, res)
	}

	if !reached.again && !apply.IsRace(err) {
		err = errors.Join(err, grantsErr, r.report(ctx, res, reached, err))
		r.hold.wake()
	}
	return r.schedule(ctx, res, reached, res.asked.mask.hideError(err))
}

// schedule decides when to reconcile next, unless a watch comes first. An error is retried with backoff.
func (r *reconciler) schedule(ctx context.Context, res *resource, reached result, err error) (reconcile.Result, error) {
	const atOnce = 100 * time.Millisecond
	period := res.duration(periodAnnotation, r.Period)
	period = min(period, cmp.Or(reached.dueIn, period))
	// The cache holds only what the release has made, so no watch reports a change to these.
	if len(res.asked.ValuesFrom) > 0 {
		period = min(period, 10*time.Second)
	}

	switch {
	case reached.again || apply.IsRace(err):
		return reconcile.Result{RequeueAfter: atOnce}, nil
	case err != nil:
		return reconcile.Result{}, err
	case reached.hook != nil:
		return reconcile.Result{RequeueAfter: min(period, reached.hook.Deadline.Sub(r.now())+time.Second)}, nil
	case reached.within > 0:
		return reconcile.Result{RequeueAfter: min(period, reached.within)}, nil
	}
	log.FromContext(ctx).Info("Reconciled release")
	return reconcile.Result{RequeueAfter: period}, nil
}

func (r *reconciler) installationOf(res *resource) *installation {
	r.mu.Lock()
	defer r.mu.Unlock()

	known := r.installations[res.key()]
	if known == nil || known.uid != res.GetUID() {
		known = newInstallation(r.environment, res)
		r.installations[res.key()] = known
	}
	return known
}

func (r *reconciler) forget(key types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.installations, key)
	forgetMetrics(key)
}
