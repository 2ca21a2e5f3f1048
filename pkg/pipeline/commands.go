package pipeline

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/upstream"
)

// Each command returns a Summary even when it fails, with the error as the last of its failures.
// A version that one stage refuses does not stop the others.

// Vendor fetches and verifies the chart versions that the project lacks.
func (p *Project) Vendor(ctx context.Context, options Options) *Summary {
	return p.do(options, p.Dir, "vendor", func(r *run) error { return r.vendor(ctx) })
}

// Generate writes the bundles and the catalog.
func (p *Project) Generate(ctx context.Context, options Options) *Summary {
	return p.do(options, p.Dir, "generate", func(r *run) error {
		r.tree = writeMode(options)
		return r.local(ctx)
	})
}

// Build writes every image to the OCI layout dist/.
func (p *Project) Build(ctx context.Context, options Options) *Summary {
	return p.do(options, p.Dir, "build", func(r *run) error { return r.toLayout(ctx) })
}

// Push validates and builds what the registry lacks, and publishes it.
func (p *Project) Push(ctx context.Context, options Options) *Summary {
	return p.do(options, p.Dir, "push", func(r *run) (err error) {
		if r.checker, err = p.Checker(options.Select, nil); err != nil {
			return err
		}
		return r.toRegistry(ctx)
	})
}

// Release is vendor, generate and validate, then push or, with no registry, build.
func (p *Project) Release(ctx context.Context, options Options) *Summary {
	storeDir, cleanUp, setupErr := p.storeDir(options.DryRun)
	return p.do(options, storeDir, "release", func(r *run) (err error) {
		defer func() { err = errors.Join(err, cleanUp()) }()
		if r.checker, err = p.Checker(options.Select, nil); err != nil || setupErr != nil {
			return errors.Join(setupErr, err)
		}
		if err := r.vendor(ctx); err != nil || len(r.store.Locked) == 0 {
			return err
		}
		if r.tree = writeMode(options); options.Registry == "" {
			return r.toLayout(ctx)
		}
		return r.toRegistry(ctx)
	})
}

// Checker returns the chosen rules, less those that the config waives.
func (p *Project) Checker(selection []string, against []check.Target) (*check.Checker, error) {
	options := check.Options{Select: selection, Against: against}
	for _, waiver := range p.Config.Waivers {
		options.Waivers = append(options.Waivers, check.Waiver(waiver))
	}
	return check.New(options)
}

func (p *Project) do(options Options, storeDir, stage string, work func(*run) error) *Summary {
	r := &run{Project: p, options: options, summary: newSummary()}
	r.summary.DryRun = options.DryRun
	var err error
	if r.store, err = upstream.OpenStore(storeDir, p.Config.Chart); err == nil {
		err = work(r)
		r.summary.Charts = len(r.store.Locked)
	}
	if err != nil {
		r.summary.fail(stage, nil, err)
	}
	return r.summary
}

// storeDir is where a release vendors to. A dry run works on a copy.
func (p *Project) storeDir(dryRun bool) (dir string, cleanUp func() error, err error) {
	if !dryRun {
		return p.Dir, func() error { return nil }, nil
	}
	if dir, err = os.MkdirTemp("", "agones-olm-dry-run-"); err != nil {
		return p.Dir, func() error { return nil }, err
	}
	charts := filepath.Join("charts", p.Config.Chart.Name)
	vendored, err := fileset.ReadDir(filepath.Join(p.Dir, charts))
	if err == nil {
		err = vendored.WriteDir(filepath.Join(dir, charts))
	}
	return dir, func() error { return os.RemoveAll(dir) }, err
}
