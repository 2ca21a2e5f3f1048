package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// generated is what a run has made of the project's folder.
type generated struct {
	folders project.Folders
	// obsolete versions are too old to bundle, and have no folder.
	obsolete []version.Version
	tree     project.Finished
}

func (p *Project) generate(ctx context.Context, space project.Workspace) (result, error) {
	r := result{notes: unused(space.Charts, catalog.State{})}
	versions := space.Charts.Versions()
	if len(versions) == 0 {
		return r, p.nothingVendored()
	}

	results, err := stage.Run(ctx, stage.Computing("generate", p.Progress), versions, func(ctx context.Context, v version.Version) (project.Folder, error) {
		_, folder, err := space.Generate(ctx, v)
		return folder, err
	})
	if err != nil {
		return r, err
	}
	for _, each := range results {
		if each.Err != nil && !errors.Is(each.Err, chart.ErrObsolete) {
			r.failures = append(r.failures, failure("generate", each.Version, each.Err))
		}
	}

	r.generated, err = finishTree(space.Tree, results)
	if err != nil {
		return r, err
	}
	r.waiting = r.tree.Catalog.Waiting
	for _, name := range r.tree.Catalog.Unmatched {
		r.notes = append(r.notes, fmt.Sprintf("The config deprecates %s, which is not in this catalog.", name))
	}
	return r, r.checkDrift(space.Tree)
}

func (p *Project) nothingVendored() error {
	return fmt.Errorf("no chart is vendored in %s: run \"agones-olm vendor\" first", p.Paths().Shown(p.Paths().Charts()))
}

// finishTree follows the versions' own folders with the rest of the tree. When it fails, it still returns what it got to.
func finishTree(tree project.Tree, results []stage.Result[project.Folder]) (generated, error) {
	g := generated{folders: project.Folders{}}
	for _, each := range results {
		if errors.Is(each.Err, chart.ErrObsolete) {
			g.obsolete = append(g.obsolete, each.Version)
		} else {
			g.folders[each.Version] = each.Value
		}
	}

	var err error
	g.tree, err = tree.Finish(g.folders)
	return g, err
}

// changed lists the paths that differed.
func (g generated) changed() []string {
	var paths []string
	for _, v := range g.folders.Versions() {
		paths = append(paths, g.folders[v].Changed...)
	}
	return append(paths, g.tree.Changed...)
}

// checkDrift fails a run with --check, once all that differs is listed.
func (g generated) checkDrift(tree project.Tree) error {
	if tree.Mode == project.Check && len(g.changed()) > 0 {
		return project.ErrDrift
	}
	return nil
}

// unused names what the project has or asks for, and a run passes over.
func unused(charts project.Charts, before catalog.State) []string {
	var notes []string
	for _, file := range charts.Store.Unlocked() {
		notes = append(notes, fmt.Sprintf("%s is not in the lock file, and is not used. Charts come in through \"agones-olm vendor\".", file))
	}
	for _, rebuild := range charts.Config.Catalog.Rebuilds {
		if !charts.Has(rebuild) && !before.Knows(rebuild) {
			notes = append(notes, fmt.Sprintf("The rebuild %s waits for its chart: run \"agones-olm vendor --versions %s\".", rebuild, rebuild.Upstream()))
		}
	}
	return notes
}
