package registry

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/pkg/oci"
)

// Referrers lists the artifacts whose subject is the image with that digest, by the referrers API and its fallback tag.
// Quay's API repeats its last answer for a minute, and Attach puts into the tag whatever that answer lacks.
func (c *Client) Referrers(ctx context.Context, reference string) (listed []v1.Descriptor, err error) {
	err = c.with("listing the referrers of", reference, func(s *session, ref name.Reference) (err error) {
		listed, err = s.referrers(ctx, ref)
		return err
	})
	return listed, err
}

func (s *session) referrers(ctx context.Context, subject name.Reference) ([]v1.Descriptor, error) {
	index, err := remote.Referrers(subject.Context().Digest(subject.Identifier()), remote.Reuse(s.puller), remote.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}

	tagged, err := s.inFallbackTag(ctx, subject)
	tagged = slices.DeleteFunc(tagged, func(d v1.Descriptor) bool { return lists(manifest.Manifests, d.Digest) })
	return append(manifest.Manifests, tagged...), err
}

func (s *session) inFallbackTag(ctx context.Context, subject name.Reference) ([]v1.Descriptor, error) {
	described, err := s.puller.Get(ctx, fallbackTag(subject))
	if answer, answered := errors.AsType[*transport.Error](err); answered {
		if kind := kindOf(answer, false); errors.Is(kind, ErrNotFound) || errors.Is(kind, ErrBlocked) {
			return nil, nil
		}
	}
	if err != nil {
		return nil, err
	}

	index, err := v1.ParseIndexManifest(bytes.NewReader(described.Manifest))
	if err != nil {
		return nil, err
	}
	return index.Manifests, nil
}

func fallbackTag(subject name.Reference) name.Tag {
	return subject.Context().Tag(strings.Replace(subject.Identifier(), ":", "-", 1))
}

func lists(listed []v1.Descriptor, digest v1.Hash) bool {
	return slices.ContainsFunc(listed, func(d v1.Descriptor) bool { return d.Digest == digest })
}

// Attach uploads artifacts whose subject is the image with that digest. Unlike Move, it writes a manifest that
// the registry has already, because a killed run may have left it out of the fallback tag.
func (c *Client) Attach(ctx context.Context, reference string, artifacts ...v1.Image) error {
	return c.with("attaching to", reference, func(s *session, subject name.Reference) error {
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(partsAtOnce)
		for _, artifact := range artifacts {
			group.Go(func() error {
				if err := s.sendParts(groupCtx, subject.Context(), artifact); err != nil {
					return err
				}
				return s.putReferrer(groupCtx, subject.Context(), artifact)
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		return s.list(ctx, subject, artifacts)
	})
}

// list writes the fallback tag, unless the artifacts are listed already, as they are by an API that is up to date.
func (s *session) list(ctx context.Context, subject name.Reference, artifacts []v1.Image) error {
	listed, err := s.referrers(ctx, subject)
	if err != nil {
		return err
	}
	unlisted := slices.DeleteFunc(slices.Clone(artifacts), func(artifact v1.Image) bool {
		digest, _ := artifact.Digest() // it has just been sent by that
		return lists(listed, digest)
	})
	if len(unlisted) == 0 {
		return nil
	}

	index, err := oci.ListReferrers(listed, unlisted)
	if err != nil {
		return err
	}
	return s.pusher.Put(ctx, fallbackTag(subject), rawIndex(index))
}

type rawIndex []byte

func (r rawIndex) RawManifest() ([]byte, error)      { return r, nil }
func (rawIndex) MediaType() (types.MediaType, error) { return types.OCIImageIndex, nil }
