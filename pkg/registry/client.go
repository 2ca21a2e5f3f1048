// Package registry reads from and writes to the places that keep images: container registries, and OCI layouts.
// Its HTTP transport repeats what fails for a passing reason, and ends transfers that make no progress.
package registry

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

// Client talks to any registry. It is safe for concurrent use.
type Client struct {
	keychain  authn.Keychain
	transport *guard
	session   func() (*session, error)
}

// session keeps tokens, and remembers what is uploaded.
type session struct {
	puller *remote.Puller
	pusher *remote.Pusher

	keychain  authn.Keychain
	transport http.RoundTripper
	// writers are logged in to push, by repository.
	writers memo.Once[string, *http.Client]
	// These are keyed by REPOSITORY@DIGEST.
	blobs, manifests memo.Steps[string]
	prepared         memo.Once[string, bool]
}

const userAgent = "agones-olm"

// New returns a Client. Retrying single requests is the transport's business.
func New(credentials Credentials, next http.RoundTripper) *Client {
	return newClient(credentials.keychain(), &guard{next: newPacer(next), secrets: []string{credentials.Password}})
}

func newClient(keychain authn.Keychain, guarded *guard) *Client {
	options := []remote.Option{
		remote.WithAuthFromKeychain(keychain), remote.WithTransport(guarded), remote.WithUserAgent(userAgent),
		remote.WithRetryStatusCodes(), remote.WithRetryPredicate(uploadLost),
		remote.WithRetryBackoff(remote.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 4}),
	}
	return &Client{keychain, guarded, sync.OnceValues(func() (*session, error) {
		puller, pullErr := remote.NewPuller(options...)
		pusher, pushErr := remote.NewPusher(options...)
		return &session{puller: puller, pusher: pusher, keychain: keychain, transport: guarded}, errors.Join(pullErr, pushErr)
	})}
}

// uploadLost reports whether a repeated request found its upload spoilt by the first try, so that it must start again.
func uploadLost(err error) bool {
	answer, ok := errors.AsType[*transport.Error](err)
	if !ok {
		return false
	}
	if answer.StatusCode == http.StatusRequestedRangeNotSatisfiable {
		return true
	}
	spoilt := []transport.ErrorCode{transport.BlobUploadUnknownErrorCode, transport.BlobUploadInvalidErrorCode, transport.DigestInvalidErrorCode}
	return slices.ContainsFunc(answer.Errors, func(d transport.Diagnostic) bool { return slices.Contains(spoilt, d.Code) })
}

// Anonymous returns a Client that sends no credentials.
func (c *Client) Anonymous() *Client { return newClient(authn.NewMultiKeychain(), c.transport) }

// Renewed returns a Client that has forgotten its tokens and its failures.
func (c *Client) Renewed() *Client { return newClient(c.keychain, c.transport) }

// with runs one operation on a reference, and explains its failure.
func (c *Client) with(verb, reference string, do func(*session, name.Reference) error) error {
	if err := c.try(reference, do); err != nil {
		return fmt.Errorf("%s %s: %w", verb, reference, c.explain(err))
	}
	return nil
}

func (c *Client) try(reference string, do func(*session, name.Reference) error) error {
	ref, err := parseReference(reference)
	if err != nil {
		return err
	}
	s, err := c.session()
	if err != nil {
		return err
	}
	return do(s, ref)
}

// parseReference allows plain HTTP on loopback, and nowhere else.
func parseReference(reference string) (name.Reference, error) {
	ref, err := name.ParseReference(reference)
	if err != nil || !isLoopback(ref.Context().RegistryStr()) {
		return ref, err
	}
	return name.ParseReference(reference, name.Insecure)
}
