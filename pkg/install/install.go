// Package install puts the operator and its resource on a cluster, upgrades and removes them, or prints those objects.
//
// Install is the place to start reading. It detects what the cluster has, which turns a Request into a plan. Then it
// drives the installer of one Method (OLM v0, OLM v1 or plain manifests) from version to version, and waits for the
// resource to be ready. Uninstall undoes that.
package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Result says what an install left running.
type Result struct {
	// Version is the build that was installed, unless the values have the images of another version run.
	Version         string
	Method          Method
	IsSuspended     bool
	Namespace, Name string
}

// Install brings the cluster to what is asked. It checks all that it can before it changes anything,
// and a run that stopped half way is finished by the next.
func Install(ctx context.Context, cluster kube.Cluster, r Request) (Result, error) {
	r, move, err := prepareTakeover(ctx, cluster, r)
	if err != nil {
		return Result{}, err
	}
	p, found, err := detect(ctx, cluster.Reader, r)
	if err != nil {
		return Result{}, errors.Join(err, Preview{Refusals: move.obstacles}.Err())
	}
	via, err := newInstaller(ctx, cluster, p, found, r.Say)
	if err != nil {
		return Result{}, err
	}

	switch {
	case move.isTakeover:
		err = adopt(ctx, cluster, r, p, found, move)
	case found.changesNothing(p):
		var state Glance
		state, err = glanceAt(ctx, cluster.Reader, p, found.Resource)
		if err == nil {
			r.Show(state)
		}
	}
	if err != nil {
		return Result{}, err
	}
	return carryOut(ctx, cluster, r, p, found, via)
}

func carryOut(ctx context.Context, cluster kube.Cluster, r Request, p plan, found detected, via installer) (Result, error) {
	r.Say(fmt.Sprintf("Installing %s %s in %s, via %s", p.Config.Package, p.Target, p.Namespace, p.Method))
	if err := ensureNamespace(ctx, cluster, p, r.Say); err != nil {
		return Result{}, err
	}
	// The grants come before any hop, because a newer chart may be the first to need them.
	if err := applyGrants(ctx, cluster, p, found, r.Say); err != nil {
		return Result{}, err
	}

	if found.LeavesManifests {
		if err := leaveManifests(ctx, cluster, p); err != nil {
			return Result{}, err
		}
		r.Say("Removed the operator that ran from plain manifests; its release carries on")
	}
	if err := via.Prepare(ctx); err != nil {
		return Result{}, err
	}
	release := newReleaseWatch(cluster, p, r.Say)
	if err := moveTo(ctx, via, release, found, p.Target, r.Say); err != nil {
		return Result{}, err
	}
	if err := applyMonitoring(ctx, cluster, p, r.Say); err != nil {
		return Result{}, err
	}

	if !isLive(found.Resource) || r.Values.isGiven() {
		if err := applyResource(ctx, cluster, p.Resource(), found.Resource, r.Say); err != nil {
			return Result{}, err
		}
	}

	result := Result{Version: p.Target.String(), Method: p.Method, Namespace: p.Namespace, Name: p.Name, IsSuspended: isSuspended(found.Spec)}
	if result.IsSuspended {
		return result, errors.Join(release.awaitSuspension(ctx), via.Finish(ctx))
	}
	running, err := release.await(ctx, p.Target)
	if err != nil {
		return Result{}, err
	}
	if v, _ := version.ParseUpstream(running); v != p.Target.Upstream() {
		result.Version = running
	}
	return result, via.Finish(ctx)
}

// isLive reports whether the operator's resource exists, and is not being deleted.
func isLive(resource *kube.Resource) bool {
	return resource != nil && resource.DeletionTimestamp == nil
}

// moveTo takes the operator to the target. Each operator gets to upgrade the release before the next replaces it.
func moveTo(ctx context.Context, via installer, release releaseWatch, found detected, target version.Version, say func(string)) error {
	hasRelease := isLive(found.Resource)
	installed := found.Installed

	// An earlier run may have stopped within a hop. A patch does not wait for that, since it may be the cure.
	leavesMinor := len(found.Hops) > 0 && found.Hops[0].Line() != installed.Line()
	if hasRelease && leavesMinor {
		if err := via.AwaitRunning(ctx, *installed); err != nil {
			return err
		}
		if _, err := release.await(ctx, *installed); err != nil {
			return fmt.Errorf("%w\nThe upgrade has not begun. To change the values first, run install without --version", err)
		}
	}

	for _, v := range found.stops(target) {
		if err := via.Move(ctx, v); err != nil {
			return err
		}
		say(fmt.Sprintf("The operator %s runs", v))

		// The target's release is awaited later, with the new values.
		if hasRelease && v != target {
			if _, err := release.await(ctx, v); err != nil {
				return err
			}
		}
	}
	return nil
}
