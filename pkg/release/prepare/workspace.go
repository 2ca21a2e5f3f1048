// Package prepare takes one version from its chart as far as it can go on this machine.
package prepare

import (
	"context"
	"errors"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Workspace is a project's charts, and the files that are generated from them.
type Workspace struct {
	Charts source.Charts
	Tree   worktree.Tree
}

// Generate makes a version, and brings its folder up to date.
// Where the version fails, the folder from before stays, and with it the version's place in the project's catalog.
func (w Workspace) Generate(ctx context.Context, v version.Version) (*source.Source, worktree.Bundle, error) {
	s, err := w.Charts.Generate(ctx, v)
	if errors.Is(err, chart.ErrObsolete) || stage.IsFatal(err) {
		return nil, worktree.Bundle{}, err
	}

	var folder worktree.Bundle
	if err == nil {
		folder, err = w.Tree.Sync(v, s.Bundle)
	}
	if err != nil {
		kept, keepErr := w.Tree.Keep(v)
		return nil, kept, stage.In("generate", errors.Join(err, keepErr))
	}
	return s, folder, nil
}
