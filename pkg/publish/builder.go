package publish

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/validate"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Builder takes versions that are not published from their charts to their images.
type Builder struct {
	Workspace    project.Workspace
	Fingerprints project.Fingerprinter
	Validator    validate.Validator
	Pins         *project.Pins
	Packer       Packer
	Leftovers    *Leftovers
}

// Result is what is kept of a version. The source is let go, so that memory follows the number of workers
// and not the number of versions.
type Result struct {
	Folder project.Folder
	Report lint.Report
	Build  Build
}

// Build generates, validates and packs one version. When it fails, it still returns what it got to.
func (b Builder) Build(ctx context.Context, v version.Version) (Result, error) {
	s, folder, err := b.Workspace.Generate(ctx, v)
	result := Result{Folder: folder}
	if err != nil {
		return result, err
	}
	if folder.Drifted {
		return result, stage.In("generate", project.ErrDrift)
	}
	if err := b.checkApart(s); err != nil {
		return result, stage.In("build", err)
	}

	today, err := b.Fingerprints.Of(s, *folder.Entry)
	if err != nil {
		return result, stage.In("generate", err)
	}
	result.Report, err = b.Validator.Source(s)
	if err != nil {
		return result, err
	}

	result.Build, err = b.pack(ctx, s, today)
	return result, stage.In("build", err)
}

func (b Builder) pack(ctx context.Context, s *project.Source, today catalog.Fingerprints) (Build, error) {
	shipped, err := b.withOperands(ctx, s)
	if err != nil {
		return Build{}, err
	}
	compared, err := b.Leftovers.Concern(ctx, s.Version)
	if err != nil {
		return Build{}, err
	}
	operatorImage, err := b.Packer.Operator(shipped, compared)
	if err != nil {
		return Build{}, err
	}

	build, err := b.packBundle(shipped, operatorImage, today)
	if err == nil && compared {
		build.Adopted, err = b.Leftovers.Match(ctx, build)
	}
	return build, err
}

// withOperands checks the source again where pinning has changed it.
func (b Builder) withOperands(ctx context.Context, s *project.Source) (*project.Source, error) {
	shipped, err := b.Pins.Apply(ctx, s)
	if err != nil || shipped == s {
		return shipped, err
	}
	_, err = b.Validator.Source(shipped)
	return shipped, err
}

func (b Builder) packBundle(s *project.Source, operatorImage Packed, fingerprints catalog.Fingerprints) (Build, error) {
	shipped, err := project.WithOperator(s, operatorImage.Reference, operatorImage.Platforms...)
	if err != nil {
		return Build{}, err
	}
	bundleImage, err := b.Packer.Bundle(shipped)
	if err != nil {
		return Build{}, err
	}
	entry, err := catalog.NewEntry(s.Config, shipped.Bundle.CSV, bundleImage.Reference)
	if err != nil {
		return Build{}, err
	}

	release := validate.ReleaseOf(b.Workspace.Tree.Paths, shipped)
	return Build{
		Build:    catalog.Build{Version: s.Version, Entry: entry, Fingerprints: fingerprints, Generation: operator.Generation},
		Operator: operatorImage,
		Bundle:   bundleImage,
		Summary:  shipped.Bundle.Summary(release.Dir, release.Archive, shipped.Analysis),
	}, nil
}
