package release

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/validate"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// validated is one version on disk, checked by itself.
type validated struct {
	report  lint.Report
	summary *bundle.Summary
}

// Validate checks the project's bundles and catalog as they are on disk, and each bundle against what its chart renders.
func (p *Project) Validate(ctx context.Context, checker *lint.Checker) (lint.Report, error) {
	paths := p.Paths()
	unlock, err := paths.LockToRead(ctx, p.Progress)
	if err != nil {
		return lint.Report{}, err
	}
	defer unlock()

	charts, err := project.OpenCharts(p.Dir, p.Config)
	if err != nil {
		return lint.Report{}, err
	}
	if _, err := os.Stat(paths.OnDisk(paths.Catalog())); err != nil {
		return lint.Report{}, fmt.Errorf("there is nothing to validate in %s: name a bundle or a catalog, or run \"agones-olm vendor\" and \"agones-olm generate\" first",
			paths.Shown(paths.Catalog()))
	}

	ours, err := p.validateVersions(ctx, charts, checker)
	if err != nil {
		return lint.Report{}, err
	}
	bundles := lint.Merge(ours, p.validateOtherFolders(charts, checker))
	catalogReport := checker.Catalog(paths.Shown(paths.Catalog()), os.DirFS(paths.OnDisk(paths.Catalog())), bundles)
	return lint.Merge(bundles, catalogReport), nil
}

func (p *Project) validateVersions(ctx context.Context, charts project.Charts, checker *lint.Checker) (lint.Report, error) {
	results, err := stage.Run(ctx, stage.Computing("validate", p.Progress), charts.Versions(), func(ctx context.Context, v version.Version) (validated, error) {
		return p.validateVersion(ctx, charts, checker, v)
	})
	if err != nil {
		return lint.Report{}, err
	}

	var reports []lint.Report
	var versions []version.Version
	summaries := map[version.Version]*bundle.Summary{}
	for _, result := range results {
		if errors.Is(result.Err, chart.ErrObsolete) {
			continue
		}
		reports = append(reports, result.Value.report)
		versions = append(versions, result.Version)
		if result.Err == nil {
			summaries[result.Version] = result.Value.summary
		}
	}

	checked, err := validate.Validator{Checker: checker}.Edges(ctx, graph.Layout(p.Config.Package, versions).Edges(), summaries)
	return lint.Merge(append(reports, validate.Findings(checked))...), err
}

// validateVersion gives an error, beside the report that explains it, where the version cannot be the end of an edge.
func (p *Project) validateVersion(ctx context.Context, charts project.Charts, checker *lint.Checker, v version.Version) (validated, error) {
	onDisk := p.releaseOnDisk(ctx, charts, v)
	if errors.Is(onDisk.Err, chart.ErrObsolete) || stage.IsFatal(onDisk.Err) {
		return validated{}, onDisk.Err
	}

	report := checker.Release(onDisk)
	dir := p.Paths().OnDisk(p.Paths().Bundle(v))
	if _, err := os.Stat(dir); err == nil {
		report = lint.Merge(report, checker.Bundle(onDisk.Dir, os.DirFS(dir)))
	}

	if onDisk.Err != nil {
		return validated{report: report}, onDisk.Err
	}
	return validated{report: report, summary: onDisk.Bundle.Summary(onDisk.Dir, onDisk.Archive, onDisk.Analysis)}, nil
}

// releaseOnDisk pairs today's render of the chart with the bundle on disk.
func (p *Project) releaseOnDisk(ctx context.Context, charts project.Charts, v version.Version) *rules.Release {
	paths := p.Paths()
	s, err := charts.Generate(ctx, v)
	if err != nil {
		return &rules.Release{Dir: paths.Shown(paths.Bundle(v)), Archive: paths.Shown(paths.Archive(v)), Config: p.Config, Err: err}
	}

	onDisk := validate.ReleaseOf(paths, s)
	files, err := project.Tree{Paths: paths}.Read(v)
	switch {
	case err != nil:
		onDisk.Err = err
	case len(files) == 0:
		onDisk.Err = fmt.Errorf("%s is missing: run \"agones-olm generate\"", onDisk.Dir)
	case len(files.Changes(s.Bundle.Files)) > 0:
		onDisk.Bundle, onDisk.Err = bundle.Read(files)
	}
	return onDisk
}

// validateOtherFolders checks the bundles that no vendored chart accounts for.
func (p *Project) validateOtherFolders(charts project.Charts, checker *lint.Checker) lint.Report {
	paths := p.Paths()
	ours := map[string]bool{}
	for _, v := range charts.Versions() {
		ours[paths.Bundle(v)] = true
	}

	var reports []lint.Report
	entries, _ := os.ReadDir(paths.OnDisk(paths.Bundles())) // with no such folder, every version has failed already
	for _, entry := range entries {
		dir := path.Join(paths.Bundles(), entry.Name())
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && !hidden && !ours[dir] {
			reports = append(reports, checker.Bundle(paths.Shown(dir), os.DirFS(paths.OnDisk(dir))))
		}
	}
	return lint.Merge(reports...)
}
