package release

import (
	"context"
	"fmt"
	"maps"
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
	reader, before, err := p.existing(ctx, registry.Place{Namespace: options.Registry})
	if err != nil {
		return result{}, err
	}
	rebuilds, notes, err := nextRebuilds(before.State, options.Versions, reason)
	if err != nil {
		return result{notes: notes}, err
	}

	wanted, err := p.newRequest(p.workspace(charts, project.Respect), options)
	if err != nil {
		return result{}, err
	}
	wanted.versions, wanted.reason = rebuilds, reason
	wanted.images = wanted.images.forRebuilds(before.State, rebuilds)
	if len(rebuilds) > 0 {
		wanted.oldRuntimes, err = p.oldRuntimesAfter(ctx, rebuilds[0], reader, before)
		if err != nil {
			return result{}, err
		}
	}

	r, err := p.toRegistry(ctx, wanted)
	r.notes = append(notes, r.notes...)
	return r, err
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

// nextRebuilds passes over a version whose newest build has this reason, so that the same command can be run again.
func nextRebuilds(before catalog.State, wanted version.Range, reason string) (rebuilds []version.Version, notes []string, err error) {
	newest, live := map[version.Version]version.Version{}, map[version.Version]bool{}
	for _, v := range before.Known() {
		newest[v.Upstream()] = v
		live[v.Upstream()] = live[v.Upstream()] || before.Has(v)
	}
	named, _ := wanted.Exact()

	var done, withdrawn []version.Version
	for _, upstream := range version.Sorted(slices.Collect(maps.Keys(newest))) {
		switch last := newest[upstream]; {
		case !wanted.Contains(upstream):
		case !live[upstream] && upstream != named:
			withdrawn = append(withdrawn, upstream)
		case before.Has(last) && before.Record.Reasons[last] == reason:
			done = append(done, last)
		default:
			rebuilds = append(rebuilds, last.NextRebuild())
		}
	}

	if len(done) > 0 {
		notes = append(notes, fmt.Sprintf("Rebuilt for this reason already: %s. Another rebuild needs another reason.", text.Span(done)))
	}
	if len(withdrawn) > 0 {
		notes = append(notes, fmt.Sprintf("Withdrawn, and so not rebuilt: %s. Name one alone to rebuild it.", text.Span(withdrawn)))
	}
	if len(rebuilds)+len(done) == 0 {
		return nil, notes, fmt.Errorf("the catalog has no version in %q; it has %s", wanted, text.Span(before.Entries.Versions()))
	}
	return rebuilds, notes, nil
}
