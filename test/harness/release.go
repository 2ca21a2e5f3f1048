//go:build real

package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

const registryConfig = `version: 0.1
log: {level: error, accesslog: {disabled: true}}
storage: {filesystem: {rootdirectory: %q}}
http: {addr: %q}
`

// The registry serves every test of the process, and ends with it.
var startRegistry = sync.OnceValues(func() (string, error) {
	dir, err := scratch("registry")
	if err != nil {
		return "", err
	}

	address := "127.0.0.1:" + freePort()
	config := filepath.Join(dir, "config.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, registryConfig, dir, address), 0o600); err != nil {
		return "", err
	}
	return address, start(exec.Command("docker-registry", "serve", config), filepath.Join(dir, "log"))
})

// Registry returns the address of a real docker-registry.
func Registry(t testing.TB) string {
	t.Helper()
	address, err := startRegistry()
	Check(t, err)
	awaitListener(t, address)
	return address
}

// Release is what one run of "agones-olm release" published.
type Release struct {
	// Dir is the project folder, for -C.
	Dir string
	// Registry is the host and namespace, for --registry.
	Registry string
}

var releases memo[Release]

// Publish releases a range of the real charts. Tests that name the same range share one release, and must not change it.
func Publish(t testing.TB, versions string) Release {
	t.Helper()
	host := Registry(t)
	release, err := releases.get(versions, func() (Release, error) {
		dir, err := scratch("release")
		if err != nil {
			return Release{}, err
		}

		r := Release{Dir: dir, Registry: host + "/" + filepath.Base(dir)}
		_, err = output(exec.Command(Binary(), "-C", dir, "release", "--repo", Shared("agones-charts"),
			"--versions", versions, "--registry", r.Registry, "--platform", "linux/"+runtime.GOARCH))
		return r, err
	})
	Check(t, err)
	return release
}

// CatalogImage names the newest catalog.
func (r Release) CatalogImage() string { return r.Registry + "/" + Package + "-catalog:latest" }

// memo computes each key's value once, however many tests ask at the same time.
type memo[V any] struct{ results sync.Map }

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	once, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}
