// Package registry reads from and writes to container registries.
package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/agones-operator/agones-olm/pkg/image"
)

// Client talks to any registry. It is safe for concurrent use.
type Client struct {
	keychain  authn.Keychain
	transport *guard
	session   func() (session, error)
}

// session keeps tokens, and remembers which blobs are uploaded.
type session struct {
	puller *remote.Puller
	pusher *remote.Pusher
}

// New returns a Client. Retrying single requests is the transport's business.
func New(credentials Credentials, next http.RoundTripper) *Client {
	return newClient(credentials.keychain(), &guard{next: next, secrets: []string{credentials.Password}})
}

func newClient(keychain authn.Keychain, guarded *guard) *Client {
	options := []remote.Option{
		remote.WithAuthFromKeychain(keychain), remote.WithTransport(guarded), remote.WithUserAgent("agones-olm"),
		remote.WithRetryStatusCodes(), remote.WithRetryPredicate(uploadLost),
		remote.WithRetryBackoff(remote.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 4}),
	}
	return &Client{keychain, guarded, sync.OnceValues(func() (session, error) {
		puller, pullErr := remote.NewPuller(options...)
		pusher, pushErr := remote.NewPusher(options...)
		return session{puller, pusher}, errors.Join(pullErr, pushErr)
	})}
}

// uploadLost reports whether a repeated request found its upload spoilt by the first try, so that it must start again.
func uploadLost(err error) bool {
	refusal, ok := errors.AsType[*transport.Error](err)
	return ok && (refusal.StatusCode == http.StatusRequestedRangeNotSatisfiable || slices.ContainsFunc(refusal.Errors, func(d transport.Diagnostic) bool {
		return d.Code == transport.BlobUploadUnknownErrorCode || d.Code == transport.BlobUploadInvalidErrorCode || d.Code == transport.DigestInvalidErrorCode
	}))
}

// Anonymous returns a Client that sends no credentials.
func (c *Client) Anonymous() *Client { return newClient(authn.NewMultiKeychain(), c.transport) }

// Renewed returns a Client that has forgotten its tokens and its failures.
func (c *Client) Renewed() *Client { return newClient(c.keychain, c.transport) }

// with runs one operation on a reference, and explains its failure.
func (c *Client) with(verb, reference string, do func(session, name.Reference) error) error {
	ref, err := name.ParseReference(reference)
	if err == nil && isLoopback(ref.Context().RegistryStr()) {
		ref, err = name.ParseReference(reference, name.Insecure)
	}
	var s session
	if err == nil {
		s, err = c.session()
	}
	if err == nil {
		err = do(s, ref)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", verb, reference, c.explain(err))
	}
	return nil
}

// Digest returns what a reference points to.
func (c *Client) Digest(ctx context.Context, reference string) (digest string, err error) {
	err = c.with("looking up", reference, func(s session, ref name.Reference) error {
		described, err := s.puller.Head(ctx, ref)
		if err == nil {
			digest = described.Digest.String()
		}
		return err
	})
	return digest, err
}

// Read hands use the image or index at a reference. Its layers are fetched as use asks for them.
func (c *Client) Read(ctx context.Context, reference string, use func(image.Artifact) error) error {
	return c.with("reading", reference, func(s session, ref name.Reference) error {
		described, err := s.puller.Get(ctx, ref)
		if err != nil {
			return err
		}
		var artifact image.Artifact
		if described.MediaType.IsIndex() {
			artifact, err = described.ImageIndex()
		} else {
			artifact, err = described.Image()
		}
		if err == nil {
			err = use(artifact)
		}
		if err != nil {
			return incomplete{err}
		}
		return nil
	})
}

// Image returns the image at a reference, or the first one of an index.
func (c *Client) Image(ctx context.Context, reference string) (img v1.Image, err error) {
	err = c.Read(ctx, reference, func(artifact image.Artifact) (err error) {
		img, err = image.First(artifact)
		return err
	})
	return img, err
}

// Tags lists a repository, over all pages. One that does not exist has none.
func (c *Client) Tags(ctx context.Context, repository string) (tags []string, err error) {
	err = c.with("listing", repository, func(s session, ref name.Reference) error {
		pages, err := s.puller.Lister(ctx, ref.Context())
		for err == nil && pages.HasNext() {
			var page *remote.Tags
			if page, err = pages.Next(ctx); err != nil {
				return incomplete{err}
			}
			tags = append(tags, page.Tags...)
		}
		return err
	})
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return tags, err
}

// CheckPush starts an upload and abandons it. On quay.io that also creates the repository.
func (c *Client) CheckPush(ctx context.Context, repository string) error {
	return c.with("checking the right to push to", repository, func(_ session, ref name.Reference) error {
		return remote.CheckPushPermission(ref, c.keychain, withContext{ctx, c.transport})
	})
}

// Move points a tag at the artifact, wherever it pointed before.
func (c *Client) Move(ctx context.Context, reference string, artifact image.Artifact) error {
	return c.with("pushing", reference, func(s session, ref name.Reference) error { return s.pusher.Push(ctx, ref, artifact) })
}

// Create is Move for a tag that must never move. It gives ErrTaken if the tag points elsewhere.
func (c *Client) Create(ctx context.Context, reference string, artifact image.Artifact) error {
	ours, err := artifact.Digest()
	if err != nil {
		return err
	}
	theirs, err := c.Digest(ctx, reference)
	switch {
	case errors.Is(err, ErrNotFound):
		return c.Move(ctx, reference, artifact)
	case err == nil && theirs != ours.String():
		return fmt.Errorf("pushing %s: %w", reference, ErrTaken)
	}
	return err
}
