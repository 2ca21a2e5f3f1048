package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
)

// project loads the config, and hands a release what it needs of the outside world.
// The login in the environment is sent only to the host of loginFor, which may be empty.
func (a *app) project(loginFor string) (*release.Project, error) {
	cfg, err := config.Load(a.dir, a.configName)
	if err != nil {
		return nil, err
	}
	client, err := registryClient(loginFor)
	if err != nil {
		return nil, err
	}
	return &release.Project{
		Dir:         a.dir,
		Config:      cfg,
		ToolVersion: toolVersion(),
		ToolBuild:   sync.OnceValue(toolBuild),
		CacheDir:    cacheDir(),
		Transport:   transport(),
		Registry:    client,
		Progress:    a.progress,
	}, nil
}

func cacheDir() string {
	if dir := os.Getenv("AGONES_OLM_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		// Not a shared folder such as /tmp, where another user could plant a runtime.
		return ".agones-olm-cache"
	}
	return filepath.Join(dir, "agones-olm")
}

// transport honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and gives up on a transfer that makes no progress.
func transport() http.RoundTripper { return registry.Retrying(baseTransport()) }

func baseTransport() *http.Transport {
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = 16
	base.DialContext = (&net.Dialer{Timeout: 20 * time.Second}).DialContext
	// Without pings, a retry would go over the same dead connection.
	base.HTTP2 = &http.HTTP2Config{SendPingTimeout: time.Minute, PingTimeout: 45 * time.Second}
	return base
}

// registryClient finds logins in the environment, then in Podman's and Docker's files.
func registryClient(loginFor string) (*registry.Client, error) {
	host, _, _ := strings.Cut(loginFor, "/")
	credentials := registry.Credentials{
		Host:      host,
		Username:  os.Getenv("REGISTRY_USERNAME"),
		Password:  os.Getenv("REGISTRY_PASSWORD"),
		AuthFiles: authFiles(),
	}
	if host != "" {
		if err := checkLoginVariables(credentials); err != nil {
			return nil, err
		}
	}
	return registry.New(credentials, registry.Retrying(registry.WithCertificates(baseTransport(), certificateDirs()))), nil
}

// checkLoginVariables finds the slips that would otherwise show only as a registry's refusal.
func checkLoginVariables(credentials registry.Credentials) error {
	hasUsername, hasPassword := credentials.Username != "", credentials.Password != ""
	if hasUsername != hasPassword {
		return errors.New("only one of REGISTRY_USERNAME and REGISTRY_PASSWORD is set")
	}

	if file := os.Getenv("REGISTRY_AUTH_FILE"); file != "" {
		if _, err := os.Stat(file); err != nil {
			return fmt.Errorf("REGISTRY_AUTH_FILE: %w", err)
		}
	}
	return nil
}

func authFiles() []string {
	home, _ := os.UserHomeDir() // with none, only the variables count
	dockerDir := cmp.Or(os.Getenv("DOCKER_CONFIG"), joinIfSet(home, ".docker"))
	configDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), joinIfSet(home, ".config"))
	runtimeFile := fmt.Sprintf("/run/containers/%d/auth.json", os.Getuid())
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		runtimeFile = filepath.Join(dir, "containers/auth.json")
	} else if _, err := os.Stat(runtimeFile); err != nil {
		runtimeFile = "" // that folder is often root's alone
	}

	files := []string{
		os.Getenv("REGISTRY_AUTH_FILE"),
		joinIfSet(dockerDir, "config.json"),
		runtimeFile,
		joinIfSet(configDir, "containers/auth.json"),
		joinIfSet(home, ".config/containers/auth.json"), // where Podman writes on macOS, whatever XDG_CONFIG_HOME is
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

// certificateDirs are where Podman, skopeo and Docker keep a folder of certificates for each registry.
func certificateDirs() []string {
	dirs := []string{"/etc/containers/certs.d", "/etc/docker/certs.d"}
	if home, err := os.UserHomeDir(); err == nil {
		dirs = slices.Insert(dirs, 0, filepath.Join(home, ".config/containers/certs.d"))
	}
	return dirs
}

func joinIfSet(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}
