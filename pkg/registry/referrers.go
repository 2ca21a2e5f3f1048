package registry

import (
	"context"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Referrers lists the artifacts whose subject is the image with that digest, by the referrers API or its fallback tag.
func (c *Client) Referrers(ctx context.Context, reference string) (listed []v1.Descriptor, err error) {
	err = c.with("listing the referrers of", reference, func(s session, ref name.Reference) error {
		index, err := remote.Referrers(ref.Context().Digest(ref.Identifier()), remote.Reuse(s.puller), remote.WithContext(ctx))
		if err != nil {
			return err
		}
		manifest, err := index.IndexManifest()
		if err != nil {
			return err
		}
		listed = manifest.Manifests
		return nil
	})
	return listed, err
}

// Attach uploads artifacts whose subject is the image with that digest. Unlike Move, it writes a manifest that
// the registry has already, because a killed run may have left it out of the fallback tag.
func (c *Client) Attach(ctx context.Context, reference string, artifacts ...v1.Image) error {
	return c.with("attaching to", reference, func(s session, ref name.Reference) error {
		for _, artifact := range artifacts {
			if err := s.put(ctx, ref.Context(), artifact); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s session) put(ctx context.Context, repository name.Repository, artifact v1.Image) error {
	layers, err := artifact.Layers()
	if err != nil {
		return err
	}
	config, err := partial.ConfigLayer(artifact)
	if err != nil {
		return err
	}
	for _, blob := range append(layers, config) {
		if err := s.pusher.Upload(ctx, repository, blob); err != nil {
			return err
		}
	}

	digest, err := artifact.Digest()
	if err != nil {
		return err
	}
	return s.pusher.Put(ctx, repository.Digest(digest.String()), artifact)
}
