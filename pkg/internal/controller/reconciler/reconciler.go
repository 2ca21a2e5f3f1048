// Package reconciler makes a Helm release of each resource of one kind, whose spec is the chart's values.
//
// One reconcile renders if it must (installation.go), rolls a new revision out if the render differs (rollout.go),
// repairs drift and reads the workloads (upkeep.go), and reports (report.go). Each step finds its progress in the
// cluster, so a kill at any point loses nothing. What is kept in memory only saves work.
package reconciler

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/hook"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/scc"
)

// Settings say what to install, and for which resources.
type Settings struct {
	Kind schema.GroupVersionKind
	// Chart is the name of the chart in ChartDir.
	Chart, ChartDir string
	// Overrides are values that beat the spec.
	Overrides map[string]any
	// Grants are what the chart's pods need on OpenShift.
	Grants scc.Policy
	// Period is the longest time between two reconciles of a resource.
	Period      time.Duration
	Concurrency int
}

// environment is what every installation works with.
type environment struct {
	Settings
	// cluster reads from the API server, never from the cache.
	cluster   client.Client
	clientset kubernetes.Interface
	watches   *watches
	rights    *rights
	events    events.EventRecorder
	now       func() time.Time
}

type reconciler struct {
	environment

	mu            sync.Mutex
	installations map[types.NamespacedName]*installation
}

// errAgain ends a reconcile that has made progress, and after which all is to be read anew.
var errAgain = errors.New("there is more to do")

// isRace reports whether somebody else's write came between a read and ours.
func isRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	res, err := readResource(ctx, r.cluster, r.Kind, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if res == nil || res.isReleased() {
		r.forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}

	var outcome outcome
	var grantsErr error
	if installation := r.installationOf(res); res.isDeleted() {
		outcome = installation.uninstall(ctx, res)
	} else {
		outcome = installation.converge(ctx, res)
		grantsErr = installation.checkGrants(ctx, res)
	}

	err = outcome.failure.cause
	if !errors.Is(err, errAgain) && !isRace(err) {
		err = errors.Join(err, grantsErr, r.report(ctx, res, outcome))
	}
	return r.schedule(ctx, res, outcome, err)
}

// schedule decides when to reconcile next, unless a watch comes first. An error is retried with backoff.
func (r *reconciler) schedule(ctx context.Context, res *resource, outcome outcome, err error) (reconcile.Result, error) {
	const (
		atOnce = 100 * time.Millisecond
		soon   = 2 * time.Second
	)
	period := res.duration(periodAnnotation, r.Period)

	switch {
	case errors.Is(err, errAgain) || isRace(err):
		return reconcile.Result{RequeueAfter: atOnce}, nil
	case err != nil:
		return reconcile.Result{}, err
	case outcome.hook != nil:
		return reconcile.Result{RequeueAfter: min(period, outcome.hook.Deadline.Sub(r.now())+time.Second)}, nil
	case outcome.poll:
		return reconcile.Result{RequeueAfter: min(period, soon)}, nil
	}
	log.FromContext(ctx).Info("Reconciled release")
	return reconcile.Result{RequeueAfter: period}, nil
}

// outcome is what one reconcile has found.
type outcome struct {
	// failure has no cause if all went well.
	failure failure
	// hook is the hook that is running, if one is.
	hook *hook.Running
	// awaited names the objects that are not ready, or not gone.
	awaited []string
	// poll says that something is about to change that no watch would report.
	poll bool
}

// failure is an error, with the condition and reason that the stock runtime has for it.
type failure struct {
	condition, reason string
	cause             error
}

// stoppedBy is the outcome of a step that gave an error, which may be only a hook that is running.
func stoppedBy(err error, condition, reason string) outcome {
	if running, isRunning := errors.AsType[hook.Running](err); isRunning {
		return outcome{hook: &running}
	}
	return outcome{failure: failure{condition, reason, err}}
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
