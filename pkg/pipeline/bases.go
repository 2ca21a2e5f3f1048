package pipeline

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

func (r *run) platforms() []image.Platform {
	if len(r.options.Platforms) > 0 {
		return r.options.Platforms
	}
	return r.options.DefaultPlatforms
}

func (r *run) operatorBases(ctx context.Context) ([]image.Base, error) {
	if name := r.Config.Operator.BaseImage; name != "" {
		return r.pullBases(ctx, name, r.platforms())
	}
	runtime := image.Runtime{CacheDir: r.CacheDir, ToolVersion: r.ToolVersion, Compiling: func(platform image.Platform) {
		r.Progress.Say(fmt.Sprintf("Compiling helm-operator %s for %s. The first time takes minutes; the result is cached in %s",
			operator.RuntimeVersion, platform, r.CacheDir))
	}}
	var bases []image.Base
	for _, platform := range r.platforms() {
		base, err := runtime.Base(ctx, platform)
		if err != nil {
			return nil, err
		}
		bases = append(bases, base)
	}
	return bases, nil
}

// pullBases insists on the platforms only if the user named some.
func (r *run) pullBases(ctx context.Context, name string, platforms []image.Platform) (bases []image.Base, err error) {
	if name == NoBase {
		return image.Scratch(platforms), nil
	}
	var lacking []image.Platform
	err = r.Registry.Read(ctx, name, func(artifact image.Artifact) (err error) {
		bases, lacking, err = image.Bases(name, artifact, platforms)
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("base image: %w", err)
	case len(lacking) > 0 && (len(r.options.Platforms) > 0 || len(bases) == 0):
		return nil, fmt.Errorf("the base image %s has no %s: choose another image, or other platforms with --platform", name, lacking[0])
	case len(lacking) > 0:
		r.Progress.Say(fmt.Sprintf("The base image %s has no %s, so neither will what is built on it", name, lacking[0]))
	}
	return bases, nil
}
