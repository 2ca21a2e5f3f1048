package publish

import (
	"context"
	"fmt"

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
}

// Operator returns the compiled controller, on the config's base image if it names one.
func (b Bases) Operator(ctx context.Context, cfg *config.Config) ([]oci.Base, error) {
	compiler := b.compiler(gobuild.Operator)
	if cfg.Operator.BaseImage == "" {
		return compile(ctx, compiler.Controller, b.Platforms.List)
	}

	bases, err := b.Pull(ctx, cfg.Operator.BaseImage, b.Platforms.List)
	if err != nil {
		return nil, err
	}
	for i, base := range bases {
		controller, err := compiler.Controller(ctx, base.Platform)
		if err != nil {
			return nil, err
		}
		bases[i] = controller.LaidOn(base)
	}
	return bases, nil
}

func compile(ctx context.Context, baseFor func(context.Context, oci.Platform) (oci.Base, error), platforms []oci.Platform) ([]oci.Base, error) {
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

// Certain returns the platforms that Operator is sure to give, and fetches nothing to find out.
func (b Bases) Certain(cfg *config.Config) []oci.Platform {
	if b.Platforms.Named || cfg.Operator.BaseImage == "" {
		return b.Platforms.List
	}
	return nil
}

func (b Bases) compiler(p gobuild.Program) oci.Runtime {
	return oci.Runtime{CacheDir: b.CacheDir, ToolVersion: b.ToolVersion, Compiling: func(platform oci.Platform) {
		b.Progress.Say(fmt.Sprintf("Compiling %s for %s. The first time can take minutes; the result is cached in %s", p.Name, platform, b.CacheDir))
	}}
}

// Pull returns what a base has of the platforms.
func (b Bases) Pull(ctx context.Context, reference string, platforms []oci.Platform) ([]oci.Base, error) {
	switch reference {
	case catalog.BuiltinBase:
		return compile(ctx, b.compiler(gobuild.CatalogServer).CatalogServer, platforms)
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
