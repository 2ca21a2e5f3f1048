package release

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// No upgrade may lead to an older operator. So a run adds two kinds of rebuild that nobody has asked for: of each later
// version with an older operator, and of a version whose tag an interrupted run of an older tool has taken.

// forwardReason is what the deprecation of a build says, where the run itself has chosen to rebuild it.
const forwardReason = "It has a newer operator."

// addedRebuild says why a run has added a rebuild.
type addedRebuild struct {
	replaces version.Version
	// follows says that it is needed only while an earlier version joins the catalog.
	follows bool
}

// neededRebuilds returns those that the builds so far call for, and that have not been tried.
func (b built) neededRebuilds(wanted request, before catalog.State) map[version.Version]addedRebuild {
	needed := map[version.Version]addedRebuild{}
	tried := b.tried()

	for _, v := range b.takenByOlderRun(wanted) {
		if !v.SupersededBy(slices.Concat(tried, before.Known())) {
			needed[v.NextRebuild()] = addedRebuild{replaces: cmp.Or(b.added[v].replaces, v), follows: b.added[v].follows}
		}
	}

	published := before.Entries.Versions()
	joining, _ := graph.Releasable(slices.Collect(maps.Keys(b.builds())), published, wanted.Charts.Config.Catalog.AcceptGaps)
	joining = slices.DeleteFunc(joining, before.Has)
	for _, v := range before.Outdated(operator.Generation, wanted.oldRuntimes) {
		if len(joining) > 0 && joining[0].Compare(v) < 0 && !v.SupersededBy(tried) {
			needed[before.NextRebuild(v)] = addedRebuild{replaces: v, follows: true}
		}
	}
	return needed
}

func (b built) tried() []version.Version {
	var versions []version.Version
	for _, each := range slices.Concat(b.requested, b.rebuilds) {
		versions = append(versions, each.Version)
	}
	return versions
}

// takenByOlderRun returns the versions that are still asked for, and whose tag holds an older operator.
func (b built) takenByOlderRun(wanted request) []version.Version {
	var versions []version.Version
	for _, each := range slices.Concat(b.requested, b.rebuilds) {
		isWanted := b.added[each.Version].follows || wanted.asksFor(each.Version)
		if errors.Is(each.Err, publish.ErrOlderOperator) && isWanted {
			versions = append(versions, each.Version)
		}
	}
	for _, each := range b.strays {
		// Nothing is known of why a stray rebuild was made, so it is not made again.
		if errors.Is(each.Err, publish.ErrOlderOperator) && each.Version.Release == 0 && wanted.asksFor(each.Version) {
			versions = append(versions, each.Version)
		}
	}
	return versions
}

// asksFor reports whether the config or the command line still asks for v. A chart stays vendored when they stop.
func (r request) asksFor(v version.Version) bool {
	cfg := r.Charts.Config
	inConfig := cfg.Chart.Versions.Spans(v.Upstream()) || slices.Contains(cfg.Catalog.Rebuilds, v)
	inFlag := !r.source.Versions.IsZero() && r.source.Versions.Contains(v.Upstream())
	return inConfig || inFlag
}

// forRebuilds returns the request for added rebuilds. The registry remembers them, so the project's folder is left alone.
func (r request) forRebuilds(charts project.Charts, before catalog.State, rebuilds []version.Version) request {
	r.Charts = charts
	r.Tree.Mode = project.Respect
	r.images = r.images.forRebuilds(before, rebuilds)
	if len(r.images.Platforms) > 0 {
		r.images.Platforms = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.images.Platforms, before.Record.Platforms))))
	}
	return r
}

// reasonFor says why a build was made, if it is a rebuild and that is known.
func (pl plan) reasonFor(v version.Version) string {
	if _, added := pl.built.added[v]; added {
		return cmp.Or(pl.reason, forwardReason)
	}
	if slices.Contains(pl.versions, v) {
		return pl.reason
	}
	return ""
}
