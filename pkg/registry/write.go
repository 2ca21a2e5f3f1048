package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// CheckPush starts an upload and abandons it. On quay.io that also creates the repository.
func (c *Client) CheckPush(ctx context.Context, repository string) error {
	return c.with("checking the right to push to", repository, func(_ *session, ref name.Reference) error {
		return remote.CheckPushPermission(ref, c.keychain, withContext{ctx, c.transport})
	})
}

// Move points a tag at the artifact, wherever it pointed before. Given a reference by digest, it only uploads.
func (c *Client) Move(ctx context.Context, reference string, artifact oci.Artifact) error {
	return c.with("pushing", reference, func(s *session, ref name.Reference) error { return s.push(ctx, ref, artifact) })
}

// Prepare uploads what an artifact's manifest names, so that Create has only the tag to write.
func (c *Client) Prepare(ctx context.Context, reference string, artifact oci.Artifact) error {
	digest, err := artifact.Digest()
	if err != nil {
		return err
	}
	return c.with("pushing", imageref.Pin(reference, digest.String()), func(s *session, pinned name.Reference) error {
		_, err := s.prepare(ctx, pinned, digest, artifact)
		return err
	})
}

// errTagged ends a write whose earlier try turns out to have arrived.
var errTagged = errors.New("the tag points to this image already")

// Create is Move for a tag that must never move. It gives ErrTaken if the tag points elsewhere.
//
// No registry offers to set a tag only if it is free. So Create uploads the rest first, and looks at the tag
// just before each try to write it, which leaves another writer one round trip to slip in.
func (c *Client) Create(ctx context.Context, reference string, artifact oci.Artifact) error {
	ours, err := artifact.Digest()
	if err != nil {
		return err
	}
	if err := c.Prepare(ctx, reference, artifact); err != nil {
		return err
	}

	err = c.tagIfFree(ctx, reference, ours.String(), artifact)
	if errors.Is(err, errTagged) {
		return nil
	}
	return err
}

func (c *Client) tagIfFree(ctx context.Context, reference, ours string, artifact oci.Artifact) error {
	free := func(ctx context.Context) error {
		theirs, err := c.Digest(ctx, reference)
		switch {
		case errors.Is(err, ErrNotFound):
			return nil
		case err != nil:
			return err
		case theirs == ours:
			return errTagged
		default:
			return fmt.Errorf("pushing %s: %w", reference, ErrTaken)
		}
	}

	if err := free(ctx); err != nil {
		return err
	}
	return c.with("pushing", reference, func(s *session, ref name.Reference) error {
		return s.pusher.Put(Guarded(ctx, free), ref, artifact)
	})
}
