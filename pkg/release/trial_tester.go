package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/controlplane"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// subject is an edge to test or, where both its ends are the same, a build.
type subject graph.Edge

func (s subject) has(v version.Version) bool { return s.From == v || s.To == v }

// inTestOrder puts each build after the edges to it, so that a test mostly starts where the one before has ended.
func inTestOrder(builds []version.Version, edges []graph.Edge) []subject {
	var subjects []subject
	for _, v := range builds {
		subjects = append(subjects, subject{From: v, To: v})
	}
	for _, edge := range edges {
		subjects = append(subjects, subject(edge))
	}
	slices.SortFunc(subjects, func(a, b subject) int { return cmp.Or(a.To.Compare(b.To), a.From.Compare(b.From)) })
	return subjects
}

// testable is the builds that a run has made, and those that are published.
type testable struct {
	built     map[version.Version]publish.Build
	published publish.Snapshot
}

func (t testable) open(ctx context.Context, v version.Version) (trial.Build, error) {
	if build, isNew := t.built[v]; isNew {
		return trial.Build{Version: v.String(), Bundle: build.Bundle.Artifact, Operator: build.Operator.Artifact}, nil
	}

	reader := t.published.Reader
	operator, bundle := reader.ImagesOf(v, t.published.Catalog.Entries[v])
	operatorImage, operatorErr := registry.Open(ctx, reader.Client, operator.Reference)
	bundleImage, bundleErr := registry.Open(ctx, reader.Client, bundle.Reference)
	if err := cmp.Or(operatorErr, bundleErr); err != nil {
		return trial.Build{}, fmt.Errorf("the published %s cannot be tested: %w", v, err)
	}
	return trial.Build{Version: v.String(), Bundle: bundleImage, Operator: operatorImage}, nil
}

// digest is that of a build's bundle, which fixes its operator too.
func (t testable) digest(v version.Version) string {
	if build, isNew := t.built[v]; isNew {
		return imageref.Digest(build.Bundle.Reference)
	}
	return imageref.Digest(t.published.Catalog.Entries[v].Image())
}

func (t testable) hasPassed(s subject) bool {
	record := t.published.Catalog.Record
	if s.From == s.To {
		return record.Builds[s.To].Tested != nil
	}
	return record.HasTested(graph.Edge(s))
}

func (t testable) caseOf(ctx context.Context, s subject) (trial.Case, error) {
	to, err := t.open(ctx, s.To)
	if err != nil || s.From == s.To {
		return trial.Case{To: to}, err
	}
	from, err := t.open(ctx, s.From)
	return trial.Case{From: &from, To: to}, err
}

// tester runs each test once, however often a run plans anew.
type tester struct {
	local trial.Local
	// results are by the digests of the two ends.
	results map[[2]string]trial.Result
}

func (p *Project) tester(options TestOptions) *tester {
	finder := controlplane.Finder{Assets: options.Assets, Index: controlplane.EnvtestIndex, CacheDir: p.CacheDir, Transport: p.Transport, Progress: p.Progress}
	return &tester{
		local:   trial.Local{Config: p.Config, Finder: finder, Timeout: options.Timeout, Progress: p.Progress},
		results: map[[2]string]trial.Result{},
	}
}

// run returns a result for each subject, in their order.
func (t *tester) run(ctx context.Context, subjects []subject, builds testable) ([]trial.Result, error) {
	keyOf := func(s subject) [2]string { return [2]string{builds.digest(s.From), builds.digest(s.To)} }

	var due []subject
	var cases []trial.Case
	for _, s := range subjects {
		if _, known := t.results[keyOf(s)]; known {
			continue
		}
		c, err := builds.caseOf(ctx, s)
		if err != nil {
			return nil, err
		}
		if builds.hasPassed(s) {
			t.results[keyOf(s)] = c.Skip("What passed before it was published is not run again.")
			continue
		}
		due, cases = append(due, s), append(cases, c)
	}

	fresh, err := t.local.Run(ctx, cases)
	if err != nil {
		return nil, err
	}
	for i, s := range due {
		t.results[keyOf(s)] = fresh[i]
	}

	var results []trial.Result
	for _, s := range subjects {
		results = append(results, t.results[keyOf(s)])
	}
	return results, nil
}
