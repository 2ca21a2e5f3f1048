// Package verify runs the rules that stand between a bundle and the catalog.
package verify

import (
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/release/source"
	"github.com/agones-operator/agones-olm/pkg/internal/release/stage"
	"github.com/agones-operator/agones-olm/pkg/internal/release/worktree"
)

// Gate checks what is about to be shipped. Its error is a Refusal, where the findings are too grave to go on.
type Gate interface {
	// Source checks a generated bundle, and that it fits its chart.
	Source(s *source.Source) (check.Report, error)
	// Files checks a bundle of which only the files are known.
	Files(name string, files fileset.Set) (check.Report, error)
	// Edge checks an upgrade. It asks for the two releases only if it has rules to run.
	Edge(releases func() (from, to *check.Release)) (check.Report, error)
	// Catalog checks a catalog, and that it agrees with the bundles that the report is about.
	Catalog(name string, content []byte, bundles check.Report) (check.Report, error)
}

// Refusal is the error of a Gate.
type Refusal struct{ Report check.Report }

func (Refusal) Error() string { return "it fails validation" }

// Rules is the Gate of a release.
type Rules struct {
	Checker *check.Checker
	Paths   worktree.Paths
	// Strict makes a warning as grave as an error.
	Strict bool
}

// Source implements Gate.
func (r Rules) Source(s *source.Source) (check.Report, error) {
	release := ReleaseOf(r.Paths, s)
	return r.judge(check.Merge(r.Checker.Bundle(release.Dir, s.Bundle.Files.FS()), r.Checker.Release(release)))
}

// Files implements Gate.
func (r Rules) Files(name string, files fileset.Set) (check.Report, error) {
	return r.judge(r.Checker.Bundle(name, files.FS()))
}

// Edge implements Gate.
func (r Rules) Edge(releases func() (from, to *check.Release)) (check.Report, error) {
	return r.judge(r.Checker.Edge(releases()))
}

// Catalog implements Gate.
func (r Rules) Catalog(name string, content []byte, bundles check.Report) (check.Report, error) {
	return r.judge(r.Checker.Catalog(name, fileset.Set{catalog.FileName: content}.FS(), bundles))
}

func (r Rules) judge(report check.Report) (check.Report, error) {
	if report.Failed(r.Strict) {
		return report, stage.In("validate", Refusal{report})
	}
	return report, nil
}

// ReleaseOf presents a source to the release suite.
func ReleaseOf(paths worktree.Paths, s *source.Source) *check.Release {
	return &check.Release{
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
func (Open) Source(*source.Source) (check.Report, error) { return check.Report{}, nil }

// Files implements Gate.
func (Open) Files(string, fileset.Set) (check.Report, error) { return check.Report{}, nil }

// Edge implements Gate.
func (Open) Edge(func() (from, to *check.Release)) (check.Report, error) { return check.Report{}, nil }

// Catalog implements Gate.
func (Open) Catalog(string, []byte, check.Report) (check.Report, error) { return check.Report{}, nil }
