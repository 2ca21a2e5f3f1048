package registry

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	dockerconfig "github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/configfile"
	"github.com/docker/cli/cli/config/types"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/agones-operator/agones-olm/pkg/bounded"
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
	if k.hasPasswordFor(target) {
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

func (k keychain) hasPasswordFor(target authn.Resource) bool {
	if k.Host == "" || k.Password == "" {
		return false
	}
	host, err := name.NewRegistry(k.Host)
	return err == nil && host.RegistryStr() == target.RegistryStr()
}

func lookUp(file string, target authn.Resource) (authn.AuthConfig, error) {
	data, err := bounded.ReadFile(file, bounded.Settings)
	if errors.Is(err, fs.ErrNotExist) {
		return authn.AuthConfig{}, nil
	}
	if err != nil {
		return authn.AuthConfig{}, err
	}
	logins, err := dockerconfig.LoadFromReader(bytes.NewReader(data))
	if err != nil {
		return authn.AuthConfig{}, err
	}

	// Docker's own lookup would cut a namespace off the key, and so give one namespace's login to another.
	key := keyFor(target, logins)
	maps.DeleteFunc(logins.AuthConfigs, func(other string, _ types.AuthConfig) bool {
		return other != key && strings.Contains(other, "/") && !strings.Contains(other, "://")
	})
	if login, found := logins.AuthConfigs[podmanHub]; found && key == authn.DefaultAuthKey {
		logins.AuthConfigs[key] = login
	}

	login, err := logins.GetAuthConfig(key)
	return authn.AuthConfig{
		Username: login.Username, Password: login.Password, Auth: login.Auth,
		IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken,
	}, err
}

// podmanHub is Docker Hub in Podman's files.
const podmanHub = "docker.io"

// keyFor prefers the longest match: Podman may hold a login for a repository or a namespace, besides one for the host.
func keyFor(target authn.Resource, logins *configfile.ConfigFile) string {
	host := target.RegistryStr()
	for key := target.String(); key != host && key != "."; key = path.Dir(key) {
		if _, found := logins.AuthConfigs[key]; found {
			return key
		}
	}
	if host == name.DefaultRegistry {
		return authn.DefaultAuthKey
	}
	return host
}
