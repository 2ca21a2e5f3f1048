package release

import (
	"context"
	"errors"
	"os"

	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/validate"
)

// Each command here returns a Summary even when it fails, with the error as the last of its failures.
// A version that one stage refuses does not stop the others.

// Release is vendor, generate and validate, then push or, with no registry, build.
func (p *Project) Release(ctx context.Context, options Options) *Summary {
	r, err := p.locked(ctx, !options.DryRun, func(charts project.Charts) (result, error) {
		if !options.DryRun {
			return p.release(ctx, charts, options)
		}
		return inTempDir(func(dir string) (result, error) {
			copied, err := charts.CopyTo(dir)
			if err != nil {
				return result{}, err
			}
			r, err := p.release(ctx, copied, options)
			r.charts = len(copied.Store.Locked)
			return r, err
		})
	})
	return r.summary("release", options.DryRun, err)
}

func (p *Project) release(ctx context.Context, charts project.Charts, options Options) (result, error) {
	wanted, err := p.newRequest(p.workspace(charts, options.treeMode()), options)
	if err != nil {
		return result{}, err
	}

	vendored, err := p.vendor(ctx, charts, options.ChartOptions, options.Registry)
	if err != nil || len(charts.Store.Locked) == 0 {
		return result{vendored: vendored}, err
	}

	send := p.toRegistry
	if options.Registry == "" {
		send = p.toLayout
	}
	wanted.versions = charts.Versions()
	r, err := send(ctx, wanted)
	r.vendored = vendored
	return r, err
}

// Vendor fetches and verifies the chart versions that the project lacks.
func (p *Project) Vendor(ctx context.Context, options ChartOptions) *Summary {
	r, err := p.locked(ctx, true, func(charts project.Charts) (result, error) {
		vendored, err := p.vendor(ctx, charts, options, "")
		return result{vendored: vendored}, err
	})
	return r.summary("vendor", false, err)
}

// Generate writes the bundles and the catalog. With check, it fails where they differ, and writes nothing.
func (p *Project) Generate(ctx context.Context, check bool) *Summary {
	r, err := p.locked(ctx, !check, func(charts project.Charts) (result, error) {
		return p.generate(ctx, p.workspace(charts, Options{Check: check}.treeMode()))
	})
	return r.summary("generate", false, err)
}

// Build writes every image to the OCI layout dist/. It validates nothing.
func (p *Project) Build(ctx context.Context, options ImageOptions) *Summary {
	r, err := p.locked(ctx, true, func(charts project.Charts) (result, error) {
		return p.toLayout(ctx, request{Workspace: p.workspace(charts, project.Respect), versions: charts.Versions(), images: options})
	})
	return r.summary("build", false, err)
}

// Push validates and builds what the registry lacks, and publishes it.
func (p *Project) Push(ctx context.Context, options Options) *Summary {
	r, err := p.locked(ctx, false, func(charts project.Charts) (result, error) {
		wanted, err := p.newRequest(p.workspace(charts, project.Respect), options)
		if err != nil {
			return result{}, err
		}
		wanted.versions = charts.Versions()
		return p.toRegistry(ctx, wanted)
	})
	return r.summary("push", options.DryRun, err)
}

// locked gives work the project's charts, while no other run writes to its folder.
func (p *Project) locked(ctx context.Context, writes bool, work func(project.Charts) (result, error)) (result, error) {
	lock := p.Paths().LockToRead
	if writes {
		lock = p.Paths().LockToWrite
	}
	unlock, err := lock(ctx, p.Progress)
	if err != nil {
		return result{}, err
	}
	defer unlock()

	charts, err := project.OpenCharts(p.Dir, p.Config)
	if err != nil {
		return result{}, err
	}
	r, err := work(charts)
	r.charts = max(r.charts, len(charts.Store.Locked)) // a dry run has vendored to a copy
	return r, err
}

func (p *Project) workspace(charts project.Charts, mode project.Mode) project.Workspace {
	return project.Workspace{Charts: charts, Tree: project.Tree{Paths: p.Paths(), Mode: mode}}
}

func (p *Project) validator(options RuleOptions) (validate.Validator, error) {
	checker, err := p.Checker(options.Select, nil)
	return validate.Validator{Checker: checker, Paths: p.Paths(), Strict: options.Strict}, err
}

// inTempDir gives work a folder that is gone afterwards.
func inTempDir[T any](work func(dir string) (T, error)) (T, error) {
	dir, err := os.MkdirTemp("", "agones-olm-")
	if err != nil {
		var none T
		return none, err
	}
	value, err := work(dir)
	return value, errors.Join(err, os.RemoveAll(dir))
}
