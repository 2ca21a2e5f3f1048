package controller

import (
	"context"
	"errors"
	"fmt"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// installation is one resource's release.
type installation struct {
	environment
	uid     types.UID
	owner   apply.Owner
	applier apply.Applier
	store   *store

	discovered discovered
	// lastRender is nil until the first render, and deployed until a revision is deployed.
	lastRender *rendering
	deployed   *observedRevision
	cache      *render.Cache

	preview previewing
}

func newInstallation(env environment, res *resource) *installation {
	owner := apply.NewOwner(res.Object, env.Chart.Name())
	return &installation{
		environment: env,
		uid:         res.GetUID(),
		owner:       owner,
		applier:     apply.Applier{Cluster: env.cluster, Owner: owner, Now: env.now},
		store:       newStore(env.cluster, env.secrets, owner),
	}
}

// refusal is why a spec cannot be applied, found before anything was changed.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// isRefusal leaves out a lost race, which says nothing about the spec.
func isRefusal(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused && !apply.IsRace(err)
}

// reconcile brings the release to the resource's spec. If that cannot be, it looks after the release as it is.
func (i *installation) reconcile(ctx context.Context, res *resource) (result, error) {
	past, err := i.store.Read(ctx)
	if err != nil {
		return result{}, err
	}
	if err := i.restoreState(ctx, past.Latest()); err != nil {
		return result{}, err
	}
	res.isHeld, err = i.isSetAside(ctx, res, past)
	if err != nil {
		return result{}, err
	}
	if res.isHeld {
		return i.holdRollback(ctx, res, past)
	}

	reached, err := i.upgrade(ctx, res, past)
	if isRefusal(err) {
		i.maintain(ctx, res, past)
	}
	if err != nil || reached.stops() {
		return reached, err
	}
	reached, err = i.correctDrift(ctx, res, past)
	if err != nil {
		return reached, err
	}
	i.followGrace(res, &reached)
	if err := i.watchForCrashes(ctx, past, &reached); err != nil {
		return reached, err
	}
	return i.takeBackEdit(ctx, res, past, reached)
}

// upgrade is done when the latest revision is deployed, and is what the spec renders.
func (i *installation) upgrade(ctx context.Context, res *resource, past history) (result, error) {
	next, err := i.nextRevision(ctx, res, past)
	if err != nil {
		return result{}, err
	}

	var reached result
	latest := past.Latest()
	switch same := latest.rendersAs(next.content) && latest.request != ""; {
	case same && latest.request != next.request:
		// A value has been set to its default, say.
		reached, err = result{again: true}, i.store.Label(ctx, latest, requestLabel, next.request)
	case same && latest.IsDeployed():
	case same && latest.IsPending():
		reached, err = i.resume(ctx, res, past)
	default:
		reached, err = i.begin(ctx, res, past, next, i.Chart.Stored())
	}
	return reached, releaseFailure(err, next.failureReason())
}

// nextRevision checks the request and renders it. It changes nothing.
func (i *installation) nextRevision(ctx context.Context, res *resource, past history) (revision, error) {
	if latest := past.Latest(); latest.Chart != "" && latest.Chart != i.Chart.Name() {
		return revision{}, fmt.Errorf("a Helm release of the chart %s has this name. Create the resource under another", latest.Chart)
	}
	if res.asked.failure != nil {
		return revision{}, res.asked.failure
	}
	if err := errors.Join(i.checkVersions(res, past), i.checkValues(res, past)); err != nil {
		return revision{}, err
	}

	// The status remembers an install that Helm's history may have lost.
	isUpgrade := past.ShowsInstall() || res.status.DeployedRelease != nil
	if err := checkReleaseName(res.GetName()); err != nil && !isUpgrade {
		return revision{}, releaseFailure(err, installError)
	}

	rendered, err := i.render(ctx, res, past, isUpgrade)
	if !isUpgrade {
		err = releaseFailure(err, installError)
	}
	return revision{Status: pendingStatus(isUpgrade), content: rendered, progress: inheritedProgress(res, past, rendered), request: res.asked.id}, err
}

func checkReleaseName(name string) error {
	if chartutil.ValidateReleaseName(name) != nil {
		return fmt.Errorf("the resource's name has %d characters, and Helm allows a release at most 53. Create it under a shorter one", len(name))
	}
	return nil
}

// restoreState brings back the Secret of generated values before a render can miss it. It alone has the CAs' keys.
func (i *installation) restoreState(ctx context.Context, latest revision) error {
	if !i.madeByOperator(latest) || latest.Status == common.StatusSuperseded {
		return nil
	}
	err := i.cluster.Get(ctx, render.StateSecret(i.owner.Release), apply.Metadata(apply.Secret))
	if !apierrors.IsNotFound(err) {
		return err
	}

	stored, err := i.parse(latest.Manifest, nil)
	if err != nil {
		return err
	}
	for _, o := range stored.objects {
		if i.isStateSecret(o) {
			return i.cluster.Create(ctx, o)
		}
	}
	return nil
}

func (i *installation) isStateSecret(o *apply.Object) bool {
	return o.GroupVersionKind() == apply.Secret && client.ObjectKeyFromObject(o) == render.StateSecret(i.owner.Release)
}

// maintain looks after the latest revision while the spec is refused. Its own errors must not hide the refusal.
func (i *installation) maintain(ctx context.Context, res *resource, past history) {
	res.isHeld = true
	var err error
	switch latest := past.Latest(); {
	case !i.madeByOperator(latest):
		// A takeover that is refused leaves Helm's release alone.
	case latest.IsDeployed():
		_, err = i.correctDrift(ctx, res, past)
	case latest.IsPending():
		_, err = i.resume(ctx, res, past)
	}
	if err != nil {
		log.FromContext(ctx).Info("Cannot maintain the release while its spec is refused", "cause", res.asked.mask.hide(err.Error()))
	}
}

// madeByOperator tells an operator's revision from Helm's own, by the value that every operator adds.
func (i *installation) madeByOperator(r revision) bool {
	return r.Chart == i.Chart.Name() && sameValues(r.Values, i.Chart.ValuesOf(r.Values))
}
