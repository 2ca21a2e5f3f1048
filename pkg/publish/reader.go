package publish

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Reader reads one package's repositories.
type Reader struct {
	Client  registry.Store
	Repos   registry.Repositories
	Package string
}

// Pulled is what this tool put into an image.
type Pulled struct {
	// Reference is by digest.
	Reference string
	Files     fileset.Set
	// Platforms are known only for an operator that is being adopted.
	Platforms []oci.Platform
}

// Pull reads an image's own files, and leaves its base in the registry.
func (r Reader) Pull(ctx context.Context, reference string) (Pulled, error) {
	var pulled Pulled
	err := r.Client.Read(ctx, reference, func(artifact oci.Artifact) error {
		digest, err := artifact.Digest()
		if err != nil {
			return err
		}
		pulled.Reference = imageref.Pin(reference, digest.String())
		pulled.Files, err = oci.OwnFiles(artifact)
		return err
	})
	return pulled, err
}

// Bundle pulls an entry's bundle. It asks this registry, even where the entry was copied from another.
func (r Reader) Bundle(ctx context.Context, entry catalog.Entry) (Pulled, error) {
	return r.Pull(ctx, imageref.Pin(r.Repos.Bundle, imageref.Digest(entry.Image())))
}

// Operator pulls an entry's operator, in the same way.
func (r Reader) Operator(ctx context.Context, entry catalog.Entry) (Pulled, error) {
	return r.Pull(ctx, imageref.Pin(r.Repos.Operator, imageref.Digest(entry.RelatedImage(r.Package))))
}

// Platforms returns those that an image is built for.
func (r Reader) Platforms(ctx context.Context, reference string) ([]oci.Platform, error) {
	var bases []oci.Base
	err := r.Client.Read(ctx, reference, func(artifact oci.Artifact) (err error) {
		bases, _, err = oci.Bases(reference, artifact, everyPlatform)
		return err
	})

	var platforms []oci.Platform
	for _, base := range bases {
		platforms = append(platforms, base.Platform)
	}
	return platforms, err
}

var everyPlatform = []oci.Platform{"linux/amd64", "linux/arm64", "linux/ppc64le", "linux/s390x"}

// Tags are the versions that each repository has a tag for, in the catalog or not.
type Tags struct{ Operator, Bundle map[version.Version]bool }

// Tags lists the operators and the bundles.
func (r Reader) Tags(ctx context.Context) (Tags, error) {
	operators, err := r.versionsIn(ctx, r.Repos.Operator)
	if err != nil {
		return Tags{}, err
	}
	bundles, err := r.versionsIn(ctx, r.Repos.Bundle)
	if err != nil {
		return Tags{}, err
	}
	return Tags{Operator: operators, Bundle: bundles}, nil
}

func (r Reader) versionsIn(ctx context.Context, repository string) (map[version.Version]bool, error) {
	tags, err := r.Client.Tags(ctx, repository)
	if err != nil {
		return nil, err
	}
	versions := map[version.Version]bool{}
	for _, tag := range tags {
		if v, ours := registry.VersionOf(tag); ours {
			versions[v] = true
		}
	}
	return versions, nil
}
