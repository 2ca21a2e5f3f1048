package publish

import (
	"context"
	"fmt"
	"path"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/gobuild"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// DefaultBase is the base of a catalog for which nobody has chosen one.
func DefaultBase() string {
	if gobuild.CatalogServer.Available() {
		return catalog.BuiltinBase
	}
	return catalog.NoBase
}

// Platforms are the platforms to build for.
type Platforms struct {
	List []oci.Platform
	// Named says that the user chose them, so a base that lacks one is an error.
	Named bool
}

// Bases finds what images are built on.
type Bases struct {
	Client    *registry.Client
	Progress  stage.Progress
	Platforms Platforms
	// CacheDir keeps the compiled programs, under ToolVersion.
	CacheDir, ToolVersion string
	// DryRun leaves out a program that could be compiled, which would take minutes.
	DryRun bool
}

// Operator returns the compiled controller, on the config's base image if it names one.
func (b Bases) Operator(ctx context.Context, cfg *config.Config) ([]oci.Base, error) {
	controllerFor := b.program(gobuild.Operator, oci.Runtime.Controller)
	if cfg.Operator.BaseImage == "" {
		return compile(ctx, controllerFor, b.Platforms.List)
	}

	bases, err := b.Pull(ctx, cfg.Operator.BaseImage, b.Platforms.List)
	if err != nil {
		return nil, err
	}
	for i, base := range bases {
		controller, err := controllerFor(ctx, base.Platform)
		if err != nil {
			return nil, err
		}
		bases[i] = controller.LaidOn(base)
	}
	return bases, nil
}

func compile(ctx context.Context, baseFor compiler, platforms []oci.Platform) ([]oci.Base, error) {
	var bases []oci.Base
	for _, platform := range platforms {
		base, err := baseFor(ctx, platform)
		if err != nil {
			return nil, err
		}
		bases = append(bases, base)
	}
	return bases, nil
}

// compiler gives the base that holds a program.
type compiler func(context.Context, oci.Platform) (oci.Base, error)

func (b Bases) program(p gobuild.Program, baseOf func(oci.Runtime, context.Context, oci.Platform) (oci.Base, error)) compiler {
	runtime := oci.Runtime{CacheDir: b.CacheDir, ToolVersion: b.ToolVersion, Compiling: func(platform oci.Platform) {
		b.Progress.Say(fmt.Sprintf("Compiling %s for %s. The first time can take minutes; the result is cached in %s", p.Name, platform, b.CacheDir))
	}}

	return func(ctx context.Context, platform oci.Platform) (oci.Base, error) {
		if b.DryRun {
			if _, noGo := p.GoVersion(ctx, path.Base(string(platform))); noGo == nil {
				return oci.Base{Platform: platform}, nil
			}
		}
		return baseOf(runtime, ctx, platform)
	}
}

// Pull returns what a base has of the platforms.
func (b Bases) Pull(ctx context.Context, reference string, platforms []oci.Platform) ([]oci.Base, error) {
	switch reference {
	case catalog.BuiltinBase:
		return compile(ctx, b.program(gobuild.CatalogServer, oci.Runtime.CatalogServer), platforms)
	case catalog.NoBase:
		b.Progress.Say("This catalog cannot serve itself, so it needs OLM 0.33 or later. --catalog-base " + catalog.BuiltinBase + " compiles a server for it, with Go.")
		return oci.Scratch(platforms), nil
	}

	var bases []oci.Base
	var lacking []oci.Platform
	err := b.Client.Read(ctx, reference, func(artifact oci.Artifact) (err error) {
		bases, lacking, err = oci.Bases(reference, artifact, platforms)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("base image: %w", err)
	}
	if len(lacking) == 0 {
		return bases, nil
	}

	if b.Platforms.Named || len(bases) == 0 {
		return nil, fmt.Errorf("the base image %s has no %s: choose another image, or other platforms with --platform", reference, lacking[0])
	}
	b.Progress.Say(fmt.Sprintf("The base image %s has no %s, so neither will what is built on it", reference, lacking[0]))
	return bases, nil
}
