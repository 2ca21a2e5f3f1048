package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/stream"
	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/pkg/oci"
)

// partsAtOnce is how many of a manifest's blobs or children are on their way together.
const partsAtOnce = 4

// push is the library's Push, except that it sends blobs by sendBlob.
func (s *session) push(ctx context.Context, ref name.Reference, artifact oci.Artifact) error {
	digest, err := artifact.Digest()
	if errors.Is(err, stream.ErrNotComputed) {
		return s.pusher.Push(ctx, ref, artifact)
	}
	if err != nil {
		return err
	}

	write := func() error {
		if present, err := s.prepare(ctx, ref, digest, artifact); present || err != nil {
			return err
		}
		return s.pusher.Put(ctx, ref, artifact)
	}

	if _, isTag := ref.(name.Tag); isTag {
		return write()
	}
	return s.manifests.Do(ref.Name(), write)
}

// prepare sends what a manifest names, unless the reference points to that manifest already.
func (s *session) prepare(ctx context.Context, ref name.Reference, digest v1.Hash, artifact oci.Artifact) (present bool, err error) {
	send := func() (bool, error) {
		if present, err := s.has(ctx, ref, digest); present || err != nil {
			return present, err
		}
		return false, s.sendParts(ctx, ref.Context(), artifact)
	}

	if _, isTag := ref.(name.Tag); isTag {
		return send()
	}
	return s.prepared.Do(ref.Name(), send)
}

// has takes a denial for a no, since that is quay.io's answer for a repository which the push is about to create.
// Harbor may block a manifest that a killed run has left unsigned, and that is sent again.
func (s *session) has(ctx context.Context, ref name.Reference, digest v1.Hash) (bool, error) {
	described, err := s.puller.Head(ctx, ref)
	if answer, answered := errors.AsType[*transport.Error](err); answered {
		if kind := kindOf(answer, false); errors.Is(kind, ErrNotFound) || errors.Is(kind, ErrDenied) || errors.Is(kind, ErrBlocked) {
			return false, nil
		}
	}
	return err == nil && described.Digest == digest, err
}

// sendParts uploads what a manifest names: an image's blobs, or an index's children.
func (s *session) sendParts(ctx context.Context, repository name.Repository, artifact oci.Artifact) error {
	parts, err := partsOf(artifact)
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for _, part := range parts {
		group.Go(func() error { return s.sendPart(ctx, repository, part) })
	}
	return group.Wait()
}

func partsOf(artifact oci.Artifact) ([]partial.Describable, error) {
	switch artifact := artifact.(type) {
	case v1.ImageIndex:
		return partial.Manifests(artifact)
	case v1.Image:
		return blobsOf(artifact)
	}
	return nil, nil
}

func blobsOf(img v1.Image) ([]partial.Describable, error) {
	layers, err := img.Layers()
	if err != nil {
		return nil, err
	}
	config, err := partial.ConfigLayer(img)
	if err != nil {
		return nil, err
	}

	var blobs []partial.Describable
	for _, blob := range append(layers, config) {
		blobs = append(blobs, blob)
	}
	return blobs, nil
}

func (s *session) sendPart(ctx context.Context, repository name.Repository, part partial.Describable) error {
	digest, err := part.Digest()
	if err != nil {
		return err
	}
	pinned := repository.Digest(digest.String())

	switch part := part.(type) {
	case v1.Layer:
		return s.blobs.Do(pinned.Name(), func() error { return s.sendBlob(ctx, pinned, part) })
	case oci.Artifact:
		return s.push(ctx, pinned, part)
	}
	return fmt.Errorf("%s is neither a blob nor a manifest", digest)
}
