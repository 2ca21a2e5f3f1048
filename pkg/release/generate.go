package release

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/release/prepare"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// folders holds the folder of each version that is not too old to bundle.
type folders map[version.Version]worktree.Bundle

func (f folders) versions() []version.Version { return version.Sorted(slices.Collect(maps.Keys(f))) }

func (p *Project) generate(ctx context.Context, space prepare.Workspace, summary *Summary) error {
	versions := space.Charts.Versions()
	summary.noteUnused(space.Charts, published.Catalog{})
	if len(versions) == 0 {
		return p.nothingVendored()
	}

	results, err := stage.Run(ctx, stage.Computing("generate", p.Progress), versions, func(ctx context.Context, v version.Version) (worktree.Bundle, error) {
		_, folder, err := space.Generate(ctx, v)
		return folder, err
	})
	if err != nil {
		return err
	}

	generated := folders{}
	for _, result := range results {
		if errors.Is(result.Err, chart.ErrObsolete) {
			summary.NotBundled = append(summary.NotBundled, result.Version)
			continue
		}
		generated[result.Version] = result.Value
		if result.Err != nil {
			summary.fail("generate", result.Version, result.Err)
		}
	}
	summary.addFolders(generated)

	content, err := finishTree(space.Tree, generated, summary)
	if err != nil {
		return err
	}
	summary.Waiting = append(summary.Waiting, content.Waiting...)
	for _, name := range content.Unmatched {
		summary.note("The config deprecates %s, which is not in this catalog.", name)
	}
	return checkDrift(space.Tree, summary)
}

func (p *Project) nothingVendored() error {
	return fmt.Errorf("no chart is vendored in %s: run \"agones-olm vendor\" first", p.Paths().Shown(p.Paths().Charts()))
}

// finishTree removes the bundles that no chart gives any more, and writes the project's catalog.
func finishTree(tree worktree.Tree, generated folders, summary *Summary) (worktree.Catalog, error) {
	if tree.Mode == worktree.Respect {
		return worktree.Catalog{}, nil
	}

	stale, err := tree.Stale(generated.versions())
	if err != nil {
		return worktree.Catalog{}, stage.Fatal(err)
	}
	for _, v := range stale {
		switch err := tree.Remove(v); {
		case stage.IsFatal(err):
			return worktree.Catalog{}, err
		case err != nil:
			summary.fail("generate", v, err)
		default:
			summary.Changed = append(summary.Changed, tree.Bundle(v))
		}
	}

	entries := catalog.Entries{}
	for v, folder := range generated {
		if folder.Entry != nil {
			entries[v] = *folder.Entry
		}
	}
	content, err := tree.SyncCatalog(entries)
	if content.Changed {
		summary.Changed = append(summary.Changed, tree.CatalogFile())
	}
	return content, err
}

// checkDrift fails a run with --check, once all that differs is listed.
func checkDrift(tree worktree.Tree, summary *Summary) error {
	if tree.Mode == worktree.Check && len(summary.Changed) > 0 {
		return worktree.ErrDrift
	}
	return nil
}
