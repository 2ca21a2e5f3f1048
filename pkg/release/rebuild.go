package release

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Rebuild publishes the next build of each published version in the range, and of the later ones that have an older
// operator or runtime. It writes nothing to the project folder: the registry remembers the rebuilds.
func (p *Project) Rebuild(ctx context.Context, reason string, options Options) *Summary {
	r, err := p.locked(ctx, false, func(charts project.Charts) (result, error) {
		return p.rebuild(ctx, charts, reason, options)
	})
	return r.summary("rebuild", options.DryRun, err)
}

func (p *Project) rebuild(ctx context.Context, charts project.Charts, reason string, options Options) (result, error) {
	if _, _, err := p.existing(ctx, registry.Place{Namespace: options.Registry}); err != nil {
		return result{}, err
	}
	wanted, err := p.newRequest(p.workspace(charts, project.Respect), options)
	if err != nil {
		return result{}, err
	}
	wanted.reason = reason
	return p.toRegistry(ctx, wanted)
}

// chooseRebuilds gives the request its versions. Each attempt does that anew, since a rival may have published a number.
func (p *Project) chooseRebuilds(ctx context.Context, wanted request, to destination) (request, []string, error) {
	before := to.before.Catalog
	last, notes, err := lastBuilds(before.State, wanted.source.Versions)
	if err != nil {
		return wanted, notes, err
	}
	done, err := p.rebuiltAlready(ctx, wanted, to, last)
	if err != nil {
		return wanted, notes, err
	}
	if said := slices.DeleteFunc(slices.Clone(done), func(v version.Version) bool { return slices.Contains(wanted.logged, v) }); len(said) > 0 {
		notes = append(notes, fmt.Sprintf("Rebuilt for this reason already: %s. Another rebuild needs another reason, or a change.", text.Span(said)))
	}

	for _, v := range last {
		if !slices.Contains(done, v) {
			wanted.versions = append(wanted.versions, v.NextRebuild())
		}
	}
	wanted.images = wanted.images.forRebuilds(before.State, wanted.versions)
	if len(wanted.versions) > 0 {
		wanted.oldRuntimes, err = p.oldRuntimesAfter(ctx, wanted.versions[0], to.before.Reader, before)
	}
	return wanted, notes, err
}

// rebuiltAlready returns the builds that have this reason and would come out the same today, so that a command can be run again.
func (p *Project) rebuiltAlready(ctx context.Context, wanted request, to destination, builds []version.Version) ([]version.Version, error) {
	before := to.before.Catalog.State
	wanted.versions = slices.DeleteFunc(slices.Clone(builds), func(v version.Version) bool {
		return !before.Has(v) || before.Record.Reasons[v] != wanted.reason
	})
	if len(wanted.versions) == 0 {
		return nil, nil
	}

	var err error
	wanted.Charts, _, err = p.borrowCharts(ctx, wanted.loan(wanted.versions, filepath.Join(to.scratch, "compared")))
	if err != nil {
		return nil, err
	}
	revisited, err := p.revisit(ctx, wanted, before)
	if err != nil {
		return nil, err
	}

	var done []version.Version
	runtime := p.todaysRuntime(ctx)
	for _, each := range revisited {
		recorded := before.Record.Builds[each.Version]
		image, _ := to.before.Reader.KnownImages(before, each.Version)
		isOld, err := runtime.isNewerThan(ctx, to.before.Reader.Client, image.Reference, recorded)
		if err != nil {
			return nil, fmt.Errorf("comparing the runtime of %s with today's: %w", each.Version, err)
		}
		if each.Err == nil && !isOld && len(recorded.Differences(each.Value.Today)) == 0 {
			done = append(done, each.Version)
		}
	}
	return done, nil
}

// oldRuntimesAfter returns the builds after first whose runtime is older than the one that a build gets today.
// Withdrawn ones count, since they can be put back.
func (p *Project) oldRuntimesAfter(ctx context.Context, first version.Version, reader publish.Reader, before publish.Catalog) ([]version.Version, error) {
	later := slices.DeleteFunc(before.Known(), func(v version.Version) bool { return v.Compare(first) < 0 })
	today := p.todaysRuntime(ctx)

	var old []version.Version
	for _, v := range later {
		image, _ := reader.KnownImages(before.State, v)
		isOld, err := today.isNewerThan(ctx, reader.Client, image.Reference, before.Record.Builds[v])
		if err != nil {
			return nil, fmt.Errorf("comparing the runtime of %s with today's: %w", v, err)
		}
		if isOld {
			old = append(old, v)
		}
	}
	return old, nil
}

// lastBuilds returns the newest build of each version in the range.
func lastBuilds(before catalog.State, wanted version.Range) (builds []version.Version, notes []string, err error) {
	newest, live := map[version.Version]version.Version{}, map[version.Version]bool{}
	for _, v := range before.Known() {
		newest[v.Upstream()] = v
		live[v.Upstream()] = live[v.Upstream()] || before.Has(v)
	}
	named, _ := wanted.Exact()

	var withdrawn []version.Version
	for _, upstream := range version.Sorted(slices.Collect(maps.Keys(newest))) {
		switch {
		case !wanted.Contains(upstream):
		case !live[upstream] && upstream != named:
			withdrawn = append(withdrawn, upstream)
		default:
			builds = append(builds, newest[upstream])
		}
	}

	if len(withdrawn) > 0 {
		notes = append(notes, fmt.Sprintf("Withdrawn, and so not rebuilt: %s. Name one alone to rebuild it.", text.Span(withdrawn)))
	}
	if len(builds) == 0 {
		return nil, notes, fmt.Errorf("the catalog has no version in %q; it has %s", wanted, text.Span(before.Entries.Versions()))
	}
	return builds, notes, nil
}
