package project

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Revisitor looks at versions that are published, or are not to be. It makes no images: it keeps their folders up to date,
// and finds out whether they would come out differently today.
type Revisitor struct {
	Workspace    Workspace
	Fingerprints Fingerprinter
	// Published holds the fingerprints of the published builds.
	Published map[version.Version]catalog.Fingerprints
	// OnDisk holds the entries of the project's catalog, by their digest.
	OnDisk map[string]catalog.Entry
}

// Revisited is a published version, as it would be today.
type Revisited struct {
	Folder Folder
	Today  catalog.Fingerprints
}

// Revisit generates nothing where the fingerprints show that nothing has changed.
func (r Revisitor) Revisit(ctx context.Context, v version.Version) (Revisited, error) {
	unchanged, err := r.unchanged(v)
	if err != nil {
		return Revisited{}, err
	}
	if unchanged {
		return r.recall(v)
	}

	s, folder, err := r.Workspace.Generate(ctx, v)
	if err != nil {
		return Revisited{Folder: folder}, err
	}
	today, err := r.Fingerprints.Of(s, *folder.Entry)
	return Revisited{Folder: folder, Today: today}, err
}

func (r Revisitor) unchanged(v version.Version) (bool, error) {
	known := r.Published[v]
	inputs, err := r.Fingerprints.Inputs(v)
	if err != nil || inputs != known.Inputs {
		return false, err
	}

	files, err := r.Workspace.Tree.Read(v)
	if len(files) == 0 && r.Workspace.Tree.Mode == Respect {
		return true, err // there is no folder, and none will be written
	}
	return catalog.Digest(files) == known.Bundle, err
}

func (r Revisitor) recall(v version.Version) (Revisited, error) {
	today := r.Published[v]
	today.Pinned = r.Fingerprints.Pinned

	if entry, found := r.OnDisk[today.Entry]; found {
		return Revisited{Folder: Folder{Entry: &entry, Generation: operator.Generation}, Today: today}, nil
	}
	folder, err := r.Workspace.Tree.Keep(v)
	return Revisited{Folder: folder, Today: today}, err
}
