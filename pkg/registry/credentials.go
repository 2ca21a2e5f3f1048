package registry

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"

	dockerconfig "github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/agones-operator/agones-olm/pkg/internal/bounded"
)

// Credentials says where logins come from, in this order.
type Credentials struct {
	// Username and Password are sent to Host and to no other registry.
	Host, Username, Password string
	// AuthFiles are Docker's and Podman's. The first with an entry counts; one that is missing is passed over.
	// go-containerregistry's own keychain stops at the first file that exists.
	AuthFiles []string
}

func (c Credentials) keychain() authn.Keychain { return keychain(c) }

type keychain Credentials

func (k keychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	if host, err := name.NewRegistry(k.Host); err == nil && k.Host != "" && k.Password != "" && target.RegistryStr() == host.RegistryStr() {
		return &authn.Basic{Username: k.Username, Password: k.Password}, nil
	}
	for _, file := range k.AuthFiles {
		login, err := lookUp(file, target)
		if err != nil {
			return nil, fmt.Errorf("reading the auth file %s: %w", file, err)
		}
		if login != (authn.AuthConfig{}) {
			return authn.FromConfig(login), nil
		}
	}
	return authn.Anonymous, nil
}

func lookUp(file string, target authn.Resource) (authn.AuthConfig, error) {
	data, err := bounded.ReadFile(file, bounded.Settings)
	if errors.Is(err, fs.ErrNotExist) {
		return authn.AuthConfig{}, nil
	} else if err != nil {
		return authn.AuthConfig{}, err
	}
	logins, err := dockerconfig.LoadFromReader(bytes.NewReader(data))
	if err != nil {
		return authn.AuthConfig{}, err
	}
	// Podman may hold a login for a repository or a namespace, besides one for the host.
	key := target.String()
	for ; key != target.RegistryStr() && key != "."; key = path.Dir(key) {
		if _, found := logins.AuthConfigs[key]; found {
			break
		}
	}
	if key == name.DefaultRegistry {
		key = authn.DefaultAuthKey
	}
	login, err := logins.GetAuthConfig(key)
	return authn.AuthConfig{
		Username: login.Username, Password: login.Password, Auth: login.Auth,
		IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken,
	}, err
}
