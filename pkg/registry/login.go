package registry

import (
	"context"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// CheckLogin reports whether there is a login for a repository, and fails unless the registry answers and accepts it.
// It asks for no right to write, because on quay.io that creates the repository.
func (c *Client) CheckLogin(ctx context.Context, repository string) (found bool, err error) {
	err = c.with("logging in to", repository, func(s *session, ref name.Reference) error {
		login, err := authn.Resolve(ctx, s.keychain, ref.Context())
		if err != nil {
			return err
		}
		found = login != authn.Anonymous

		host := ref.Context().Registry
		loggedIn, err := transport.NewWithContext(ctx, host, login, s.transport, []string{ref.Scope(transport.PullScope)})
		if err != nil || !found {
			return err
		}
		// A registry that gives out tokens has judged the login by now.
		if challenge, err := transport.Ping(ctx, host, s.transport); err != nil || strings.EqualFold(challenge.Scheme, "bearer") {
			return err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, host.Scheme()+"://"+host.RegistryStr()+"/v2/", nil)
		if err != nil {
			return err
		}
		response, err := loggedIn.RoundTrip(request)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }() // it is only read
		return transport.CheckError(response, http.StatusOK)
	})
	return found, err
}
