package release

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// TestOptions say how to test.
type TestOptions struct {
	// Assets is the folder of a control plane's programs, or empty.
	Assets string
	// Timeout bounds each wait.
	Timeout time.Duration
}

// Testing is what "test" found.
type Testing struct {
	Outcome
	Tests []trial.Result `json:"tests"`
}

// newTesting fails if any test has.
func newTesting(results []trial.Result, err error) (*Testing, error) {
	for _, r := range results {
		err = errors.Join(err, r.Err())
	}
	return &Testing{Outcome: NewOutcome(false), Tests: list(results)}, err
}

// Test runs the builds in the range, or else the newest, and the upgrades to them. With a registry, it takes what is
// published as it is there, and passes over what has a recorded pass. It writes nothing.
func (p *Project) Test(ctx context.Context, options Options) (*Testing, error) {
	r, err := p.locked(ctx, false, func(charts project.Charts) (result, error) {
		return inTempDir(func(scratch string) (result, error) {
			tests, err := p.test(ctx, charts, options, scratch)
			return result{tests: tests}, err
		})
	})
	return newTesting(r.tests, err)
}

func (p *Project) test(ctx context.Context, charts project.Charts, options Options, scratch string) (_ []trial.Result, err error) {
	var published publish.Snapshot
	if options.Registry != "" {
		published, err = p.read(ctx, options.Registry, true, nil)
		if err != nil {
			return nil, err
		}
	}
	before := published.Catalog.State

	wanted := request{Workspace: p.workspace(charts, project.Respect), versions: charts.Versions(), images: options.ImageOptions}
	unpublished := wanted.toBuild(before)
	subjects, err := p.subjectsOf(before, unpublished, options.Versions)
	if err != nil {
		return nil, err
	}

	to := destination{names: registry.RepositoriesIn(p.Config.Registry, p.Config), mayPush: func() error { return nil }, scratch: scratch}
	needed := slices.DeleteFunc(unpublished, func(v version.Version) bool {
		return !slices.ContainsFunc(subjects, func(s subject) bool { return s.has(v) })
	})
	var b built
	b.requested, _, err = p.buildEach(ctx, wanted, to, needed)
	if err != nil {
		return nil, err
	}
	for _, each := range b.requested {
		if errors.Is(each.Err, chart.ErrObsolete) {
			subjects = slices.DeleteFunc(subjects, func(s subject) bool { return s.has(each.Version) })
		} else if each.Err != nil {
			return nil, fmt.Errorf("building %s: %w", each.Version, each.Err)
		}
	}
	if len(subjects) == 0 {
		return nil, fmt.Errorf("nothing can be tested, because %w", chart.ErrObsolete)
	}
	return p.tester(options.TestOptions).run(ctx, subjects, testable{b.builds(), published})
}

// subjectsOf returns the builds in the range, or else the newest, with the edges to them.
func (p *Project) subjectsOf(before catalog.State, unpublished []version.Version, asked version.Range) ([]subject, error) {
	all := version.Sorted(slices.Concat(before.Entries.Versions(), unpublished))
	if len(all) == 0 {
		return nil, p.nothingVendored()
	}
	builds := all[len(all)-1:]
	if !asked.IsZero() {
		builds = slices.DeleteFunc(slices.Clone(all), func(v version.Version) bool { return !asked.Contains(v.Upstream()) || v.SupersededBy(all) })
	}
	if len(builds) == 0 {
		return nil, fmt.Errorf(`no version is in %q: there are %s. "agones-olm vendor" fetches more`, asked, text.Span(all))
	}

	history := before.Record.History()
	history.Operators = map[version.Version]int{}
	maps.Copy(history.Operators, before.Record.Operators)
	for _, v := range unpublished {
		history.Operators[v] = operator.Generation
	}
	joined, _ := graph.Releasable(unpublished, before.Entries.Versions(), p.Config.Catalog.AcceptGaps)
	edges := history.Layout(p.Config.Package, joined).Edges()
	return inTestOrder(builds, slices.DeleteFunc(edges, func(e graph.Edge) bool { return !slices.Contains(builds, e.To) })), nil
}
