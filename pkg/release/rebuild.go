package release

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/store"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Rebuild publishes the next build of each published version in the range. It writes nothing to the project folder:
// the registry remembers the rebuilds.
func (p *Project) Rebuild(ctx context.Context, reason string, options Options) *Summary {
	return p.run(ctx, "rebuild", options, p.Paths().LockToRead, func(_ source.Charts, summary *Summary) error {
		_, before, err := p.existing(ctx, store.Place{Namespace: options.Registry})
		if err != nil {
			return err
		}
		rebuilds, err := nextRebuilds(before, options.Versions, reason, summary)
		if err != nil {
			return err
		}

		rules, err := p.rules(options)
		if err != nil {
			return err
		}
		project := p.withRebuilds(rebuilds)
		return project.withCharts(ctx, rebuilds, options, summary, func(charts source.Charts) error {
			wanted := order{Workspace: project.workspace(charts, worktree.Respect), gate: rules, options: options.like(before, rebuilds)}
			wanted.reasons = map[version.Version]string{}
			for _, v := range rebuilds {
				if charts.Has(v) {
					wanted.versions = append(wanted.versions, v)
					wanted.reasons[v] = reason
				}
			}
			return project.toRegistry(ctx, wanted, summary)
		})
	})
}

// nextRebuilds passes over a version whose newest build has this reason, so that the same command can be run again.
func nextRebuilds(before published.Catalog, wanted version.Range, reason string, summary *Summary) ([]version.Version, error) {
	newest, live := map[version.Version]version.Version{}, map[version.Version]bool{}
	for _, v := range before.Known() {
		newest[v.Upstream()] = v
		live[v.Upstream()] = live[v.Upstream()] || before.Has(v)
	}
	named, _ := wanted.Exact()

	var rebuilds, done, withdrawn []version.Version
	for _, upstream := range version.Sorted(slices.Collect(maps.Keys(newest))) {
		switch last := newest[upstream]; {
		case !wanted.Contains(upstream):
		case !live[upstream] && upstream != named:
			withdrawn = append(withdrawn, upstream)
		case before.Has(last) && before.Record.Reasons[last] == reason:
			done = append(done, last)
		default:
			rebuilds = append(rebuilds, source.NextRebuild(last))
		}
	}

	if len(done) > 0 {
		summary.note("Rebuilt for this reason already: %s. Another rebuild needs another reason.", text.Span(done))
	}
	if len(withdrawn) > 0 {
		summary.note("Withdrawn, and so not rebuilt: %s. Name one alone to rebuild it.", text.Span(withdrawn))
	}
	if len(rebuilds)+len(done) == 0 {
		return nil, fmt.Errorf("the catalog has no version in %q; it has %s", wanted, text.Span(before.Entries.Versions()))
	}
	return rebuilds, nil
}

// withRebuilds returns the project as if its config listed these rebuilds, and no others.
func (p *Project) withRebuilds(rebuilds []version.Version) *Project {
	cfg := *p.Config
	cfg.Catalog.Rebuilds = slices.Clone(rebuilds)

	project := *p
	project.Config = &cfg
	return &project
}

// like keeps a rebuild from having less than what it replaces: clusters depend on its platforms, and mirrors on its pins.
func (o Options) like(before published.Catalog, rebuilds []version.Version) Options {
	if len(before.Record.Platforms) > 0 {
		o.DefaultPlatforms = before.Record.Platforms
	}
	for _, v := range rebuilds {
		v.Release--
		o.PinOperands = o.PinOperands || before.Record.Builds[v].Pinned
	}
	return o
}

// withCharts calls use with a copy of the project's charts, to which it has fetched those that the builds lack.
func (p *Project) withCharts(ctx context.Context, builds []version.Version, options Options, summary *Summary, use func(source.Charts) error) error {
	return withTempDir("agones-olm-charts-", func(dir string) error {
		charts, err := p.copyCharts(dir)
		if err != nil {
			return err
		}

		var lacking []string
		for _, v := range builds {
			if !charts.Has(v) {
				lacking = append(lacking, v.Upstream().String())
			}
		}
		if len(lacking) == 0 {
			return use(charts)
		}

		options.Versions, err = version.ParseRange(strings.Join(lacking, " || "))
		if err != nil {
			return err
		}
		failures := len(summary.Failed)
		summary.failStage("vendor", p.vendor(ctx, charts, options, summary))
		for _, v := range builds {
			if !charts.Has(v) && len(summary.Failed) == failures {
				summary.fail("vendor", v, fmt.Errorf("the chart repository no longer has %s", v.Upstream()))
			}
		}
		return use(charts)
	})
}
