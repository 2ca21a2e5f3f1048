package prepare

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/release/adopt"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/verify"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Maker takes versions that are not published from their charts to their images.
type Maker struct {
	Workspace    Workspace
	Fingerprints record.Fingerprinter
	Gate         verify.Gate
	Operands     source.Operands
	Packer       pack.Packer
	// Tagged says which images another run has left, for Adopter to take over.
	Tagged  published.Tags
	Adopter adopt.Adopter
}

// Made is what is kept of a version. The source is let go, so that memory follows the number of workers
// and not the number of versions.
type Made struct {
	Folder    worktree.Bundle
	Report    lint.Report
	Candidate Candidate
}

// Candidate is a build that joins the catalog if its edges are sound.
type Candidate struct {
	Build pack.Build
	End   *bundle.Summary
}

// Make generates, validates and packs one version. When it fails, it still returns what it got to.
func (m Maker) Make(ctx context.Context, v version.Version) (Made, error) {
	s, folder, err := m.Workspace.Generate(ctx, v)
	made := Made{Folder: folder}
	if err != nil {
		return made, err
	}
	if folder.Drifted {
		return made, stage.In("generate", worktree.ErrDrift)
	}

	today, err := m.Fingerprints.Of(s, *folder.Entry)
	if err != nil {
		return made, stage.In("generate", err)
	}
	made.Report, err = m.Gate.Source(s)
	if err != nil {
		return made, err
	}

	switch {
	case m.Tagged.Bundle[v]:
		made.Candidate, err = m.adoptBoth(ctx, s, today)
	case m.Tagged.Operator[v]:
		made.Candidate, err = m.adoptOperator(ctx, s, today)
	default:
		made.Candidate, err = m.packBoth(ctx, s, today)
	}
	return made, stage.In("build", err)
}

func (m Maker) packBoth(ctx context.Context, s *source.Source, today record.Build) (Candidate, error) {
	shipped, err := m.withOperands(ctx, s)
	if err != nil {
		return Candidate{}, err
	}
	operatorImage, err := m.Packer.Operator(shipped)
	if err != nil {
		return Candidate{}, err
	}
	return m.packBundle(shipped, operatorImage, today)
}

// withOperands checks the source again where pinning has changed it.
func (m Maker) withOperands(ctx context.Context, s *source.Source) (*source.Source, error) {
	shipped, err := m.Operands.Apply(ctx, s)
	if err != nil || shipped == s {
		return shipped, err
	}
	_, err = m.Gate.Source(shipped)
	return shipped, err
}

func (m Maker) packBundle(s *source.Source, operatorImage pack.Image, fingerprints record.Build) (Candidate, error) {
	shipped, err := source.WithOperator(s, operatorImage.Reference, operatorImage.Platforms...)
	if err != nil {
		return Candidate{}, err
	}
	bundleImage, err := m.Packer.Bundle(shipped)
	if err != nil {
		return Candidate{}, err
	}
	entry, err := catalog.NewEntry(s.Config, shipped.Bundle.CSV, bundleImage.Reference)
	if err != nil {
		return Candidate{}, err
	}

	return Candidate{
		Build: pack.Build{Version: s.Version, Operator: operatorImage, Bundle: bundleImage, Entry: entry, Record: fingerprints},
		End:   verify.EndOf(verify.ReleaseOf(m.Workspace.Tree.Paths, shipped)),
	}, nil
}
