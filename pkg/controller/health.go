package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// assess sums up what was last seen of the deployed revision's objects.
func (i *installation) assess(ctx context.Context) (result, error) {
	var reached result
	for _, o := range i.deployed.objects {
		seen := i.deployed.observed[apply.RefOf(o)]
		if seen.heldBack > 0 {
			reached.drift = append(reached.drift, fmt.Sprintf("%s: %s", apply.RefOf(o), seen.fight.undone))
			reached.lookAgain(seen.heldBack)
		}
		if seen.awaited == "" {
			continue
		}

		reached.awaited = append(reached.awaited, seen.awaited)
		if i.now().Sub(seen.since) >= seen.patience {
			trouble, err := i.troubleOf(ctx, o)
			if err != nil {
				return reached, err
			}
			reached.stuck = append(reached.stuck, seen.awaited+trouble)
			reached.arePodsStuck = reached.arePodsStuck || apply.IsWorkload(o)
		}
	}
	return reached, nil
}

// probation is how long after a change a crash loop is put down to it.
const probation = 10 * time.Minute

// watchForCrashes finds the change whose pods keep exiting. With no readiness probe such a pod is ready for a moment at
// each start, so its rollout completes and never meets a deadline. The revision then no longer counts as having been ready.
func (i *installation) watchForCrashes(ctx context.Context, past history, reached *result) error {
	latest := &past[len(past)-1]
	if past.LastReady(latest.request).Number == 0 || i.now().Sub(latest.askedAt) > probation {
		return nil
	}

	for _, o := range i.deployed.objects {
		awaited := i.deployed.observed[apply.RefOf(o)].awaited
		if awaited == "" || !apply.IsWorkload(o) {
			continue
		}
		reached.dueIn = 10 * time.Second // no watch reports a restart
		trouble, err := apply.CrashLoop(ctx, i.cluster, o, latest.askedAt)
		if err != nil {
			return err
		}
		if trouble != "" {
			reached.stuck, reached.arePodsStuck = []string{awaited + ", because of " + trouble}, true
			err := i.store.Forget(ctx, *latest, becameReady)
			latest.finished = slices.DeleteFunc(latest.finished, func(s step) bool { return s == becameReady })
			return err
		}
	}
	return nil
}

func (i *installation) troubleOf(ctx context.Context, desired *apply.Object) (string, error) {
	live, err := apply.Live(ctx, i.cluster, desired)
	if live == nil {
		return "", err
	}
	trouble, err := apply.PodTrouble(ctx, i.cluster, live)
	if trouble == "" {
		return "", err
	}
	return ", because of " + trouble, nil
}

func (i *installation) warnOfNamespaces(res *resource) {
	var missing []string
	for ref, seen := range i.deployed.observed {
		if seen.lacksNamespace {
			missing = append(missing, ref.Namespace)
		}
	}
	slices.Sort(missing)

	message := ""
	if len(missing) > 0 {
		message = "the spec names namespaces that have been deleted, and their objects are left out: " + strings.Join(slices.Compact(missing), ", ")
	}
	i.warn(res, namespaceMissing, "Deleted", message)
}
