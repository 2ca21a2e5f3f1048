package installer

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/internal/route"
	"github.com/agones-operator/agones-olm/pkg/internal/route/survey"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// walk takes the operator to the target. Each operator gets to upgrade the release before the next replaces it.
func walk(ctx context.Context, via route.Route, release releaseWatch, found survey.Findings, target version.Version, say func(string)) error {
	hasRelease := isLive(found.Resource)
	installed := found.State.Installed

	// An earlier run may have stopped within a hop. A patch does not wait for that, since it may be the cure.
	leavesMinor := len(found.Hops) > 0 && found.Hops[0].Line() != installed.Line()
	if hasRelease && leavesMinor {
		if err := via.AwaitRunning(ctx, *installed); err != nil {
			return err
		}
		if err := release.await(ctx, *installed); err != nil {
			return fmt.Errorf("%w\nThe upgrade has not begun. To change the values first, run install without --version", err)
		}
	}

	// With no hop to take, the target must still be installed, or get its new options.
	stops := found.Hops
	if len(stops) == 0 {
		stops = []version.Version{target}
	}
	for _, v := range stops {
		if err := via.Move(ctx, v); err != nil {
			return err
		}
		say(fmt.Sprintf("The operator %s runs", v))

		// The target's release is awaited later, with the new values.
		if hasRelease && v != target {
			if err := release.await(ctx, v); err != nil {
				return err
			}
		}
	}
	return nil
}
