package pack

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/internal/release/stage"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// NoBase is the base of a catalog that holds only files.
const NoBase = "scratch"

// Platforms are the platforms to build for.
type Platforms struct {
	List []image.Platform
	// Named says that the user chose them, so a base that lacks one is an error.
	Named bool
}

// Bases finds what images are built on.
type Bases struct {
	Client    *registry.Client
	Progress  stage.Progress
	Platforms Platforms
	// CacheDir keeps the compiled runtime, under ToolVersion.
	CacheDir, ToolVersion string
}

// Operator returns the config's ready-made base, or else compiles the runtime.
func (b Bases) Operator(ctx context.Context, cfg *config.Config) ([]image.Base, error) {
	if cfg.Operator.BaseImage != "" {
		return b.Pull(ctx, cfg.Operator.BaseImage, b.Platforms.List)
	}

	compiler := image.Runtime{CacheDir: b.CacheDir, ToolVersion: b.ToolVersion, Compiling: b.sayCompiling}
	var bases []image.Base
	for _, platform := range b.Platforms.List {
		base, err := compiler.Base(ctx, platform)
		if err != nil {
			return nil, err
		}
		bases = append(bases, base)
	}
	return bases, nil
}

// Certain returns the platforms that Operator is sure to give, and fetches nothing to find out.
func (b Bases) Certain(cfg *config.Config) []image.Platform {
	if b.Platforms.Named || cfg.Operator.BaseImage == "" {
		return b.Platforms.List
	}
	return nil
}

func (b Bases) sayCompiling(platform image.Platform) {
	b.Progress.Say(fmt.Sprintf("Compiling the operator's runtime for %s. The first time can take minutes; the result is cached in %s",
		platform, b.CacheDir))
}

// Pull returns what a ready-made image has of the platforms.
func (b Bases) Pull(ctx context.Context, reference string, platforms []image.Platform) ([]image.Base, error) {
	if reference == NoBase {
		return image.Scratch(platforms), nil
	}

	var bases []image.Base
	var lacking []image.Platform
	err := b.Client.Read(ctx, reference, func(artifact image.Artifact) (err error) {
		bases, lacking, err = image.Bases(reference, artifact, platforms)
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
