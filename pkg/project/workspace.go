package project

import (
	"context"
	"errors"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Workspace is a project's charts, and the files that are generated from them.
type Workspace struct {
	Charts Charts
	Tree   Tree
}

// Generate makes a version, and brings its folder up to date.
// Where the version fails, the folder from before stays, and with it the version's place in the project's catalog.
func (w Workspace) Generate(ctx context.Context, v version.Version) (*Source, Folder, error) {
	s, err := w.Charts.Generate(ctx, v)
	if errors.Is(err, chart.ErrObsolete) || stage.IsFatal(err) {
		return nil, Folder{}, err
	}

	var folder Folder
	if err == nil {
		folder, err = w.Tree.Sync(v, s.Bundle)
	}
	if err != nil {
		kept, keepErr := w.Tree.Keep(v)
		return nil, kept, stage.In("generate", errors.Join(err, keepErr))
	}
	return s, folder, nil
}
