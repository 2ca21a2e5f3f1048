package registry

import (
	"context"
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/oci"
)

// Store is where images are kept: a Client or a Layout. Both fail with the errors of this package.
type Store interface {
	Digest(ctx context.Context, reference string) (string, error)
	Read(ctx context.Context, reference string, use func(oci.Artifact) error) error
	Tags(ctx context.Context, repository string) ([]string, error)
	// Referrers lists the artifacts whose subject is the image with that digest.
	Referrers(ctx context.Context, reference string) ([]v1.Descriptor, error)

	// Move points a tag at the artifact. Given a reference by digest, it only uploads.
	Move(ctx context.Context, reference string, artifact oci.Artifact) error
	// Prepare uploads what an artifact's manifest names, so that Create has only the tag to write.
	Prepare(ctx context.Context, reference string, artifact oci.Artifact) error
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
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return digest, err
}
