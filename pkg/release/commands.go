package release

import (
	"context"
	"errors"
	"os"

	"github.com/agones-operator/agones-olm/pkg/release/prepare"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/verify"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
)

// Vendor fetches and verifies the chart versions that the project lacks.
func (p *Project) Vendor(ctx context.Context, options Options) *Summary {
	return p.run(ctx, "vendor", options, p.Paths().LockToWrite, func(charts source.Charts, summary *Summary) error {
		return p.vendor(ctx, charts, options, summary)
	})
}

// Generate writes the bundles and the catalog.
func (p *Project) Generate(ctx context.Context, options Options) *Summary {
	mode := options.treeMode()
	lock := p.lockFor(mode == worktree.Write)

	return p.run(ctx, "generate", options, lock, func(charts source.Charts, summary *Summary) error {
		return p.generate(ctx, p.workspace(charts, mode), summary)
	})
}

// Build writes every image to the OCI layout.
func (p *Project) Build(ctx context.Context, options Options) *Summary {
	return p.run(ctx, "build", options, p.lockFor(!options.DryRun), func(charts source.Charts, summary *Summary) error {
		return p.toLayout(ctx, orderAll(p.workspace(charts, worktree.Respect), verify.Open{}, options), summary)
	})
}

// Push validates and builds what the registry lacks, and publishes it.
func (p *Project) Push(ctx context.Context, options Options) *Summary {
	return p.run(ctx, "push", options, p.Paths().LockToRead, func(charts source.Charts, summary *Summary) error {
		rules, err := p.rules(options)
		if err != nil {
			return err
		}
		return p.toRegistry(ctx, orderAll(p.workspace(charts, worktree.Respect), rules, options), summary)
	})
}

// Release is vendor, generate and validate, then push or, with no registry, build.
func (p *Project) Release(ctx context.Context, options Options) *Summary {
	return p.run(ctx, "release", options, p.lockFor(!options.DryRun), func(charts source.Charts, summary *Summary) error {
		if !options.DryRun {
			return p.release(ctx, charts, options, summary)
		}
		return withTempDir("agones-olm-dry-run-", func(dir string) error {
			copied, err := p.copyCharts(dir)
			if err != nil {
				return err
			}
			return p.release(ctx, copied, options, summary)
		})
	})
}

func (p *Project) release(ctx context.Context, charts source.Charts, options Options, summary *Summary) error {
	rules, err := p.rules(options)
	if err != nil {
		return err
	}
	if err := p.vendor(ctx, charts, options, summary); err != nil {
		return err
	}
	if summary.Charts == 0 {
		return nil
	}

	wanted := orderAll(p.workspace(charts, options.treeMode()), rules, options)
	if options.Registry == "" {
		return p.toLayout(ctx, wanted, summary)
	}
	return p.toRegistry(ctx, wanted, summary)
}

type lockFunc func(context.Context, stage.Progress) (unlock func(), err error)

func (p *Project) lockFor(writing bool) lockFunc {
	if writing {
		return p.Paths().LockToWrite
	}
	return p.Paths().LockToRead
}

// run does what all commands share: it locks the folder, opens the charts, and makes work's error the last failure.
func (p *Project) run(ctx context.Context, command string, options Options, lock lockFunc, work func(source.Charts, *Summary) error) *Summary {
	unlock, err := lock(ctx, p.Progress)
	if err != nil {
		return Aborted(command, options, err)
	}
	defer unlock()

	charts, err := source.Open(p.Dir, p.Config)
	if err != nil {
		return Aborted(command, options, err)
	}

	summary := newSummary(options)
	summary.Charts = len(charts.Store.Locked)
	summary.failStage(command, work(charts, summary))
	return summary
}

func (p *Project) workspace(charts source.Charts, mode worktree.Mode) prepare.Workspace {
	return prepare.Workspace{Charts: charts, Tree: worktree.Tree{Paths: p.Paths(), Mode: mode}}
}

func (p *Project) rules(options Options) (verify.Rules, error) {
	checker, err := p.Checker(options.Select, nil)
	return verify.Rules{Checker: checker, Paths: p.Paths(), Strict: options.Strict}, err
}

func withTempDir(prefix string, use func(dir string) error) error {
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return err
	}
	return errors.Join(use(dir), os.RemoveAll(dir))
}
