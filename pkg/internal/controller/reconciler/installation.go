package reconciler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/apply"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/history"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/render"
)

// installation is one resource's release.
type installation struct {
	environment
	uid      types.UID
	owner    object.Owner
	applier  apply.Applier
	store    *history.Store
	renderer *render.Renderer

	discovered discovered
	// upkeep is nil until a revision is deployed.
	upkeep *upkeep
}

// discovered is the cluster's capabilities as they were at some time.
type discovered struct {
	capabilities *common.Capabilities
	at           time.Time
	generation   int64
}

func newInstallation(env environment, res *resource) *installation {
	owner := object.NewOwner(res.Object, env.Chart)
	return &installation{
		environment: env,
		uid:         res.GetUID(),
		owner:       owner,
		applier:     apply.Applier{Cluster: env.cluster, Owner: owner, Now: env.now},
		store:       history.NewStore(env.cluster, env.clientset.CoreV1(), owner),
		renderer:    &render.Renderer{ChartDir: env.ChartDir, Cluster: env.cluster, Rendering: renders.With(labelsOf(res.key())).Inc},
	}
}

// converge brings the release to the resource's spec. If that cannot be, it looks after the release as it is.
func (i *installation) converge(ctx context.Context, res *resource) outcome {
	past, err := i.store.Read(ctx)
	if err != nil {
		return stoppedBy(err, irreconcilable, reconcileError)
	}

	result := i.follow(ctx, res, past)
	cause := result.failure.cause
	if cause == nil && result.hook == nil {
		return i.keepUp(ctx, res, past)
	}
	if _, refused := errors.AsType[refusal](cause); refused && !isRace(cause) {
		i.hold(ctx, res, past)
	}
	return result
}

// refusal is why a spec cannot be applied, found before anything was changed.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// follow has an empty outcome if the latest revision is deployed, and is what the spec renders.
func (i *installation) follow(ctx context.Context, res *resource, past history.History) outcome {
	latest := past.Latest()
	if latest.Chart != "" && latest.Chart != i.Chart {
		err := fmt.Errorf("a Helm release of the chart %s has this name. Create the resource under another", latest.Chart)
		return stoppedBy(err, irreconcilable, reconcileError)
	}

	if err := i.restoreKept(ctx, latest); err != nil {
		return stoppedBy(err, irreconcilable, reconcileError)
	}

	// The status remembers an install that Helm's history may have lost.
	isUpgrade := past.ShowsInstall() || res.status.DeployedRelease != nil
	rendered, err := i.render(ctx, res, isUpgrade)
	if err != nil && isUpgrade {
		return stoppedBy(err, irreconcilable, reconcileError)
	}
	if err != nil {
		return stoppedBy(err, releaseFailed, installError)
	}

	switch same := latest.Manifest == rendered.Manifest; {
	case same && latest.IsDeployed():
		return outcome{}
	case same && latest.IsPending():
		err = i.resume(ctx, res, past)
	default:
		err = i.begin(ctx, res, past, rendered, isUpgrade)
	}
	if isUpgrade {
		return stoppedBy(err, releaseFailed, upgradeError)
	}
	return stoppedBy(err, releaseFailed, installError)
}

// restoreKept brings back the Secret of generated keys before a render can miss it. It alone has the CAs' keys.
func (i *installation) restoreKept(ctx context.Context, latest history.Revision) error {
	if !i.madeByOperator(latest) {
		return nil
	}
	err := i.cluster.Get(ctx, render.KeptSecret(i.owner.Release), object.Metadata(object.Secret))
	if !apierrors.IsNotFound(err) {
		return err
	}

	stored, err := i.parse(latest.Manifest, nil)
	if err != nil {
		return err
	}
	for _, o := range stored.objects {
		if i.isKeptSecret(o) {
			return i.cluster.Create(ctx, o)
		}
	}
	return nil
}

func (i *installation) isKeptSecret(o *object.Object) bool {
	return o.GroupVersionKind() == object.Secret && client.ObjectKeyFromObject(o) == render.KeptSecret(i.owner.Release)
}

// hold looks after the latest revision while the spec is refused. Its own errors must not hide the refusal.
func (i *installation) hold(ctx context.Context, res *resource, past history.History) {
	var err error
	switch latest := past.Latest(); {
	case !i.madeByOperator(latest):
		// A takeover that is refused leaves Helm's release alone.
	case latest.IsDeployed():
		err = i.keepUp(ctx, res, past).failure.cause
	case latest.IsPending():
		err = i.resume(ctx, res, past)
	}
	if err != nil && !errors.Is(err, errAgain) {
		log.FromContext(ctx).Info("Cannot keep up the release while its spec is refused", "cause", err.Error())
	}
}

// madeByOperator tells a revision of this controller or the stock runtime, which both add the overrides, from Helm's own.
func (i *installation) madeByOperator(revision history.Revision) bool {
	return revision.Chart == i.Chart && sameValues(revision.Values, loader.MergeMaps(revision.Values, i.Overrides))
}

func (i *installation) values(res *resource) map[string]any {
	return loader.MergeMaps(runtime.DeepCopyJSON(res.spec()), i.Overrides)
}

func (i *installation) render(ctx context.Context, res *resource, isUpgrade bool) (*render.Output, error) {
	capabilities, err := i.capabilities(res)
	if err != nil {
		return nil, err
	}

	input := render.Input{Release: i.owner.Release, Values: i.values(res), IsUpgrade: isUpgrade, Capabilities: capabilities}
	rendered, err := i.renderer.Render(ctx, input, i.now())
	if _, refused := errors.AsType[render.Refusal](err); refused {
		return nil, refusal{err}
	}
	if err == nil {
		observeExpiry(res.key(), rendered.Expiry)
	}
	return rendered, err
}

// capabilities asks the cluster after each change of the spec, and otherwise seldom, since no watch reports them.
func (i *installation) capabilities(res *resource) (*common.Capabilities, error) {
	const lifetime = 5 * time.Minute
	if i.discovered.generation == res.GetGeneration() && i.now().Sub(i.discovered.at) < lifetime {
		return i.discovered.capabilities, nil
	}

	capabilities, err := render.Discover(i.clientset.Discovery())
	if err != nil {
		return nil, err
	}
	i.discovered = discovered{capabilities: capabilities, at: i.now(), generation: res.GetGeneration()}
	return capabilities, nil
}
