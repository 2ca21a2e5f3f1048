package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/upstream"
)

// Validate checks the project's bundles and catalog as they are on disk, and each bundle against what its chart renders.
func (p *Project) Validate(ctx context.Context, checker *check.Checker) (check.Report, error) {
	store, err := upstream.OpenStore(p.Dir, p.Config.Chart)
	if err != nil {
		return check.Report{}, err
	}
	r := &run{Project: p, store: store, checker: checker}
	if _, err := os.Stat(p.onDisk(p.CatalogDir())); err != nil {
		return check.Report{}, fmt.Errorf("there is nothing to validate in %s: name a bundle or a catalog, or run \"agones-olm vendor\" and \"agones-olm generate\" first",
			p.shown(p.CatalogDir()))
	}
	r.jobs = r.newJobs()
	err = each(ctx, p.Progress, "validate", workers(), r.jobs, func(_ context.Context, j *job) (string, error) {
		defer j.done()
		return j.version.String(), r.validateOnDisk(j)
	})
	if err != nil {
		return check.Report{}, err
	}
	var reports []check.Report
	for _, j := range r.jobs {
		reports = append(reports, j.report)
	}
	folders, _ := os.ReadDir(p.onDisk(p.bundlesDir())) // with no such folder, every job has failed already
	for _, folder := range folders {
		dir := p.bundlesDir() + "/" + folder.Name()
		if folder.IsDir() && folder.Name()[0] != '.' && !slices.ContainsFunc(r.jobs, func(j *job) bool { return p.bundleDir(j.version) == dir }) {
			reports = append(reports, checker.Bundle(p.shown(dir), os.DirFS(p.onDisk(dir))))
		}
	}
	bundles := check.Merge(reports...)
	return check.Merge(bundles, checker.Catalog(p.shown(p.CatalogDir()), os.DirFS(p.onDisk(p.CatalogDir())), bundles)), nil
}

func (r *run) validateOnDisk(j *job) error {
	release, err := r.releaseOnDisk(j)
	if release == nil {
		return err
	}
	if j.previous != nil && release.Err == nil {
		// The previous job reports its own faults.
		if previous, _ := r.releaseOnDisk(j.previous); previous != nil && previous.Err == nil {
			release.Previous = previous
		}
	}
	j.report = r.checker.Release(release)
	dir := r.onDisk(r.bundleDir(j.version))
	if _, err := os.Stat(dir); err == nil {
		j.report = check.Merge(j.report, r.checker.Bundle(release.Dir, os.DirFS(dir)))
	}
	return nil
}

// releaseOnDisk pairs today's render of the chart with the bundle on disk. It gives nil for a chart too old to bundle.
func (r *run) releaseOnDisk(j *job) (*check.Release, error) {
	source, err := j.source()
	if errors.Is(err, chart.ErrObsolete) {
		return nil, nil
	} else if err != nil {
		return &check.Release{Dir: r.shown(r.bundleDir(j.version)), Archive: r.shown(r.archive(j.version)), Config: r.Config, Err: err}, nil
	}
	files, err := fileset.ReadDir(r.onDisk(r.bundleDir(j.version)))
	if err != nil {
		return nil, err
	}
	release := r.releaseOf(source)
	if len(files) == 0 {
		release.Err = fmt.Errorf("%s is missing: run \"agones-olm generate\"", release.Dir)
	} else if len(files.Changes(source.Bundle.Files)) > 0 {
		release.Bundle, release.Err = bundle.Read(files)
	}
	return release, nil
}
