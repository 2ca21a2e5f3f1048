package controller

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// Add adds the controller to a manager whose cache has the CacheOptions.
func Add(mgr manager.Manager, settings Settings) error {
	env, err := newEnvironment(settings, mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return err
	}

	// This name is a label of the metrics.
	name := strings.ToLower(settings.kind().Kind) + "-controller"
	watches := &watches{cache: mgr.GetCache(), resource: settings.kind()}
	env.watches, env.events = watches, mgr.GetEventRecorder(name)
	r := &reconciler{environment: env, installations: map[types.NamespacedName]*installation{}}

	watches.controller, err = controller.New(name, mgr, controller.Options{
		Reconciler:              r,
		MaxConcurrentReconciles: settings.Concurrency,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, settings.Period),
		// A request that hangs must not hold the only worker for ever.
		ReconciliationTimeout: 10 * time.Minute,
	})
	if err != nil {
		return err
	}

	if settings.OperatorCondition.Name != "" {
		r.hold = &upgradeHold{environment: r.environment, woken: make(chan struct{}, 1)}
		if err := errors.Join(mgr.Add(r.hold), mgr.AddReadyzCheck("olm", r.hold.checkReady)); err != nil {
			return err
		}
	}

	// A deletion raises the generation too. The controller's own writes to the status do not.
	edited := predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	resources := source.Kind[client.Object](mgr.GetCache(), apply.Metadata(settings.kind()), &handler.EnqueueRequestForObject{}, edited)
	return errors.Join(watches.controller.Watch(resources), watches.watch(apply.Secret), mgr.Add(manager.RunnableFunc(r.signOff)))
}

// newEnvironment leaves the watches and the events to the caller.
func newEnvironment(settings Settings, config *rest.Config, options client.Options) (environment, error) {
	cluster, clusterErr := client.New(config, options)
	// The whole clientset would make the program, and so its memory, several megabytes larger.
	core, coreErr := typedcore.NewForConfig(config)
	server, serverErr := discovery.NewDiscoveryClientForConfig(config)

	env := environment{Settings: settings, cluster: cluster, secrets: core, discovery: server, now: time.Now}
	env.permissions = &permissions{cluster: cluster, ask: askAsSelf(cluster)}
	return env, errors.Join(clusterErr, coreErr, serverErr)
}

// signOff withdraws Ready when the operator stops. Nothing would keep it true from then on.
func (r *reconciler) signOff(running context.Context) error {
	<-running.Done()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(running), 5*time.Second)
	defer cancel()

	r.mu.Lock()
	keys := slices.Collect(maps.Keys(r.installations))
	r.mu.Unlock()

	var errs []error
	for _, key := range keys {
		res, err := readResource(ctx, r.cluster, r.kind(), key)
		if res != nil {
			const message = "the operator that reports readiness has stopped"
			res.set(metav1.Condition{Type: ready, Status: metav1.ConditionUnknown, Reason: operatorStopped, Message: message})
			err = res.save(ctx)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
