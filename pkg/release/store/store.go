// Package store is where images are kept: a registry, or an OCI layout in a folder.
package store

import (
	"context"
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// Store is a registry.Client or a Layout. Both fail with the errors of package registry.
type Store interface {
	Digest(ctx context.Context, reference string) (string, error)
	Read(ctx context.Context, reference string, use func(oci.Artifact) error) error
	Tags(ctx context.Context, repository string) ([]string, error)
	// Referrers lists the artifacts whose subject is the image with that digest.
	Referrers(ctx context.Context, reference string) ([]v1.Descriptor, error)

	// Move points a tag at the artifact. Given a reference by digest, it only uploads.
	Move(ctx context.Context, reference string, artifact oci.Artifact) error
	// Create is Move for a tag that must never move.
	Create(ctx context.Context, reference string, artifact oci.Artifact) error
	// Attach uploads artifacts whose subject is the image with that digest, and has Referrers list them.
	Attach(ctx context.Context, reference string, artifacts ...v1.Image) error
}

// Open returns the artifact at a reference. Its layers are fetched when they are asked for.
func Open(ctx context.Context, s Store, reference string) (oci.Artifact, error) {
	var opened oci.Artifact
	err := s.Read(ctx, reference, func(artifact oci.Artifact) error {
		opened = artifact
		return nil
	})
	return opened, err
}

// Lookup returns the digest that a reference points to, or nothing where the store says that it has none.
func Lookup(ctx context.Context, s Store, reference string) (string, error) {
	digest, err := s.Digest(ctx, reference)
	if errors.Is(err, registry.ErrNotFound) {
		return "", nil
	}
	return digest, err
}

// Manifests returns all that an artifact consists of, with an index after its children.
func Manifests(artifact oci.Artifact) ([]oci.Artifact, error) {
	index, isIndex := artifact.(v1.ImageIndex)
	if !isIndex {
		return []oci.Artifact{artifact}, nil
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}

	var all []oci.Artifact
	for _, described := range listed.Manifests {
		child, err := childOf(index, described)
		if err != nil {
			return nil, err
		}
		below, err := Manifests(child)
		if err != nil {
			return nil, err
		}
		all = append(all, below...)
	}
	return append(all, artifact), nil
}

func childOf(index v1.ImageIndex, described v1.Descriptor) (oci.Artifact, error) {
	if described.MediaType.IsIndex() {
		return index.ImageIndex(described.Digest)
	}
	return index.Image(described.Digest)
}
