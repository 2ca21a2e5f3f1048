package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/upstream"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// run is one command at work. What it does to each build follows from which fields are set.
type run struct {
	*Project
	options Options
	summary *Summary
	store   *upstream.Store
	jobs    []*job

	tree      treeMode
	checker   *check.Checker
	packing   *packing
	published *published

	// entriesOnDisk are those of the project's catalog, by digest.
	entriesOnDisk map[string]catalog.Entry
	// treeChecked waits for the check of the project's catalog, which runs beside the planning.
	treeChecked func() error
}

// fatal marks an error that is no fault of one version, and so ends the run.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

var errFindings = errors.New("it fails validation")

// local takes every build through the stages that change nothing in a registry.
func (r *run) local(ctx context.Context) error {
	for _, file := range r.store.Unlocked() {
		r.summary.note("%s is not in the lock file, and is not used. Charts come in through \"agones-olm vendor\".", file)
	}
	if r.jobs = r.newJobs(); len(r.jobs) == 0 && (r.published == nil || r.published.digest == "") {
		return r.nothingVendored()
	}
	onDisk, _ := os.ReadFile(r.onDisk(r.catalogFile())) // one that cannot be read is written anew
	r.entriesOnDisk, r.treeChecked = catalog.ByDigest(onDisk), func() error { return nil }
	stages := []string{"generate"}
	if r.checker != nil {
		stages = append(stages, "validate")
	}
	if r.packing != nil && !r.options.DryRun {
		stages = append(stages, "build")
	}
	err := each(ctx, r.Progress, strings.Join(stages, ", "), workers(), r.jobs, func(ctx context.Context, j *job) (string, error) {
		defer j.done()
		j.err = r.process(ctx, j)
		if cause, isFatal := errors.AsType[fatal](j.err); isFatal {
			return "", cause.error
		}
		return j.version.String(), nil
	})
	if err != nil {
		return err
	}
	r.collect()
	return r.finishTree()
}

func (r *run) nothingVendored() error {
	return fmt.Errorf("no chart is vendored in %s: run \"agones-olm vendor\" first", r.shown("charts/"+r.Config.Chart.Name))
}

func (r *run) process(ctx context.Context, j *job) error {
	j.stage = "generate"
	existing, err := r.readBundle(j)
	if err != nil {
		return fatal{err}
	}
	if r.unchanged(j, existing) {
		if entry, onDisk := r.entriesOnDisk[j.record.Entry]; onDisk {
			j.entry = &entry
			return nil
		}
		return r.keepBundle(j, existing)
	}
	if j.previous != nil && r.published.has(j.previous.version) && !r.published.has(j.version) {
		j.previous.prepare() // no other job will, and the edge check needs it
	}
	source, err := j.source()
	if j.obsolete = errors.Is(err, chart.ErrObsolete); j.obsolete {
		return nil
	} else if err != nil {
		// The bundle from before stays, and with it the version's place in the project's catalog.
		return errors.Join(err, r.keepBundle(j, existing))
	}
	if err := r.syncBundle(j, source, existing); err != nil || r.packing == nil && r.checker == nil {
		return err
	}
	if j.record, err = r.fingerprint(source, j.entry); err != nil || r.published.has(j.version) {
		return err
	}
	if err := r.validate(j, source); err != nil || r.packing == nil {
		return err
	}
	j.stage = "build"
	j.images, err = r.pack(ctx, j, source)
	return err
}

func (r *run) validate(j *job, source *Source) error {
	if r.checker == nil {
		return nil
	}
	release := r.releaseOf(source)
	if j.previous != nil {
		// A previous version that fails has its own failure, and leaves this one waiting.
		if previous, err := j.previous.source(); err == nil {
			release.Previous = r.releaseOf(previous)
		}
	}
	report := check.Merge(r.checker.Bundle(release.Dir, source.Bundle.Files.FS()), r.checker.Release(release))
	// A second look, after pinning, must not hide what the project's own files say.
	if report.Failed(r.options.Strict) || j.stage == "generate" {
		j.report, j.stage = report, "validate"
	}
	if report.Failed(r.options.Strict) {
		return errFindings
	}
	return nil
}

func (p *Project) releaseOf(s *Source) *check.Release {
	return &check.Release{
		Dir: p.shown(p.bundleDir(s.Version)), Archive: p.shown(p.archive(s.Version)),
		Config: p.Config, Analysis: s.Analysis, Bundle: s.Bundle,
	}
}

// collect moves the jobs' results into the summary.
func (r *run) collect() {
	var reports []check.Report
	for _, j := range r.jobs {
		reports = append(reports, j.report)
		r.summary.Changed = append(r.summary.Changed, j.changed...)
		switch {
		case j.obsolete:
			r.summary.NotBundled = append(r.summary.NotBundled, j.version)
		case j.err != nil && r.published.has(j.version):
			r.summary.note("%s stays as it is published, but cannot be generated today: %v", j.version, j.err)
		case errors.Is(j.err, errUnfit) && r.superseded(j.version):
			r.summary.note("%s is left out, and its rebuild takes its place: %v", j.version, j.err)
		case j.err != nil:
			r.summary.fail(j.stage, &j.version, j.err)
		case r.published.has(j.version) && r.drifted(j) && !r.superseded(j.version):
			r.summary.Drifted = append(r.summary.Drifted, driftOf(j.version))
		}
		if j.entry != nil {
			r.summary.Bundles++
		}
	}
	r.summary.Report = check.Merge(reports...)
	for _, rebuild := range r.Config.Catalog.Rebuilds {
		if _, vendored := r.store.Find(rebuild); !vendored && !r.published.has(rebuild) {
			r.summary.note("The rebuild %s waits for its chart: run \"agones-olm vendor --versions %s\".", rebuild, rebuild.Upstream())
		}
	}
}

// superseded reports whether the config or the registry has a later build of the same chart.
func (r *run) superseded(v version.Version) bool {
	return slices.ContainsFunc(slices.Concat(r.Config.Catalog.Rebuilds, r.published.versions()), func(other version.Version) bool {
		return other.Upstream() == v.Upstream() && other.Release > v.Release
	})
}

func driftOf(v version.Version) Drift {
	rebuild := v
	rebuild.Release++
	return Drift{v, rebuild}
}
