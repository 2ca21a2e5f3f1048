package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/agones-operator/agones-olm/pkg/oci"
)

// Digest returns what a reference points to.
func (c *Client) Digest(ctx context.Context, reference string) (digest string, err error) {
	err = c.with("looking up", reference, func(s *session, ref name.Reference) error {
		described, err := s.puller.Head(ctx, ref)
		if err != nil {
			return err
		}
		digest = described.Digest.String()
		return nil
	})
	return digest, err
}

// Read hands use the image or index at a reference. Its layers are fetched as use asks for them.
func (c *Client) Read(ctx context.Context, reference string, use func(oci.Artifact) error) error {
	return c.with("reading", reference, func(s *session, ref name.Reference) error {
		described, err := s.puller.Get(ctx, ref)
		if err != nil {
			return err
		}
		artifact, err := artifactOf(described)
		if err != nil {
			return incomplete{err}
		}
		if err := use(artifact); err != nil {
			return incomplete{err}
		}
		return nil
	})
}

func artifactOf(described *remote.Descriptor) (oci.Artifact, error) {
	if described.MediaType.IsIndex() {
		return described.ImageIndex()
	}
	if described.MediaType.IsSchema1() {
		return nil, fmt.Errorf("it has Docker's schema 1, so %w", oci.ErrForeign)
	}
	return described.Image()
}

// Image returns the image at a reference, or the first one of an index.
func (c *Client) Image(ctx context.Context, reference string) (img v1.Image, err error) {
	err = c.Read(ctx, reference, func(artifact oci.Artifact) (err error) {
		img, err = oci.First(artifact)
		return err
	})
	return img, err
}

// Tags lists a repository, over all pages. One that does not exist has none.
func (c *Client) Tags(ctx context.Context, repository string) (tags []string, err error) {
	err = c.with("listing", repository, func(s *session, ref name.Reference) error {
		pages, err := s.puller.Lister(ctx, ref.Context())
		if err != nil {
			return err
		}
		for pages.HasNext() {
			page, err := pages.Next(ctx)
			if err != nil {
				return incomplete{err}
			}
			tags = append(tags, page.Tags...)
		}
		return nil
	})
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return tags, err
}
