// Package verify runs the rules that stand between a bundle and the catalog.
package verify

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
)

// Gate checks what is about to be shipped. Its error is a Refusal, where the findings are too grave to go on.
type Gate interface {
	// Source checks a generated bundle, and that it fits its chart.
	Source(s *source.Source) (lint.Report, error)
	// Files checks a bundle of which only the files are known.
	Files(name string, files fileset.Set) (lint.Report, error)
	// Edges checks upgrades.
	Edges(ctx context.Context, edges []lint.Edge) ([]Verdict, error)
	// Catalog checks a catalog, and that it agrees with the bundles that the report is about.
	Catalog(name string, content []byte, bundles lint.Report) (lint.Report, error)
}

// Refusal is the error of a Gate.
type Refusal struct{ Report lint.Report }

func (Refusal) Error() string { return "it fails validation" }

// Rules is the Gate of a release.
type Rules struct {
	Checker *lint.Checker
	Paths   worktree.Paths
	// Strict makes a warning as grave as an error.
	Strict bool
}

// Source implements Gate.
func (r Rules) Source(s *source.Source) (lint.Report, error) {
	release := ReleaseOf(r.Paths, s)
	return r.judge(lint.Merge(r.Checker.Bundle(release.Dir, s.Bundle.Files.FS()), r.Checker.Release(release)))
}

// Files implements Gate.
func (r Rules) Files(name string, files fileset.Set) (lint.Report, error) {
	return r.judge(r.Checker.Bundle(name, files.FS()))
}

// Edges implements Gate.
func (r Rules) Edges(ctx context.Context, edges []lint.Edge) ([]Verdict, error) {
	reports, err := r.Checker.Edges(ctx, edges)
	verdicts := make([]Verdict, len(reports))
	for i, report := range reports {
		verdicts[i].Report, verdicts[i].Err = r.judge(report)
	}
	return verdicts, err
}

// Catalog implements Gate.
func (r Rules) Catalog(name string, content []byte, bundles lint.Report) (lint.Report, error) {
	return r.judge(r.Checker.Catalog(name, fileset.Set{catalog.FileName: content}.FS(), bundles))
}

func (r Rules) judge(report lint.Report) (lint.Report, error) {
	if report.Failed(r.Strict) {
		return report, stage.In("validate", Refusal{report})
	}
	return report, nil
}

// ReleaseOf presents a source to the release suite.
func ReleaseOf(paths worktree.Paths, s *source.Source) *rules.Release {
	return &rules.Release{
		Dir:      paths.Shown(paths.Bundle(s.Version)),
		Archive:  paths.Shown(paths.Archive(s.Version)),
		Config:   s.Config,
		Analysis: s.Analysis,
		Bundle:   s.Bundle,
	}
}

// Open is the Gate of "build", which makes images of anything so that they can be looked at.
type Open struct{}

// Source implements Gate.
func (Open) Source(*source.Source) (lint.Report, error) { return lint.Report{}, nil }

// Files implements Gate.
func (Open) Files(string, fileset.Set) (lint.Report, error) { return lint.Report{}, nil }

// Edges implements Gate.
func (Open) Edges(context.Context, []lint.Edge) ([]Verdict, error) { return nil, nil }

// Catalog implements Gate.
func (Open) Catalog(string, []byte, lint.Report) (lint.Report, error) { return lint.Report{}, nil }
