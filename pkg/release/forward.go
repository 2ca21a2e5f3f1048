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

// A run adds two kinds of rebuild that nobody has asked for: of each later version with an older operator, since no
// upgrade may lead to one, and of a version whose tags another run has taken for other images.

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

	for _, v := range b.taken() {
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

// taken returns the builds whose tags another run has taken.
func (b built) taken() []version.Version {
	var versions []version.Version
	for _, each := range slices.Concat(b.requested, b.rebuilds) {
		if errors.Is(each.Err, publish.ErrNumberTaken) {
			versions = append(versions, each.Version)
		}
	}
	return versions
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
	if pl.built.added[v].follows {
		return cmp.Or(pl.reason, forwardReason)
	}
	return pl.reason
}
