// Package validate holds what a release is about to ship to the rules of package lint.
//
// A Validator checks one bundle, upgrade edge or catalog. An EdgeChecker selects the builds that may join a catalog.
package validate

import (
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// Error says that the findings are too grave to go on.
type Error struct{ Report lint.Report }

func (Error) Error() string { return "it fails validation" }

// Validator runs the rules. The zero Validator has none: "build" makes images of anything, so that they can be looked at.
type Validator struct {
	Checker *lint.Checker
	Paths   project.Paths
	// Strict makes a warning as grave as an error.
	Strict bool
}

// Source checks a generated bundle, and that it fits its chart.
func (v Validator) Source(s *project.Source) (lint.Report, error) {
	return v.run(func() lint.Report {
		release := ReleaseOf(v.Paths, s)
		return lint.Merge(v.Checker.Bundle(release.Dir, s.Bundle.Files.FS()), v.Checker.Release(release))
	})
}

// Catalog checks a catalog, and that it agrees with the bundles that the report is about.
func (v Validator) Catalog(name string, content []byte, bundles lint.Report) (lint.Report, error) {
	return v.run(func() lint.Report {
		return v.Checker.Catalog(name, fileset.Set{catalog.FileName: content}.FS(), bundles)
	})
}

func (v Validator) run(check func() lint.Report) (lint.Report, error) {
	if v.Checker == nil {
		return lint.Report{}, nil
	}
	return v.judge(check())
}

func (v Validator) judge(report lint.Report) (lint.Report, error) {
	if report.Failed(v.Strict) {
		return report, stage.In("validate", Error{report})
	}
	return report, nil
}

// ReleaseOf presents a source to the release suite.
func ReleaseOf(paths project.Paths, s *project.Source) *rules.Release {
	return &rules.Release{
		Dir:      paths.Shown(paths.Bundle(s.Version)),
		Archive:  paths.Shown(paths.Archive(s.Version)),
		Config:   s.Config,
		Analysis: s.Analysis,
		Bundle:   s.Bundle,
	}
}
