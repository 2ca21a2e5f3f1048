//go:build real

package harness

import (
	"cmp"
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

// Release is what "agones-olm release" has published from one project folder.
type Release struct {
	Product Product
	// Dir is the project folder, for -C.
	Dir string
	// Registry is the host and namespace, for --registry.
	Registry string
}

// Request is one run of "agones-olm release".
type Request struct {
	Product Product
	// Charts is a Helm repository, and Versions a range of it.
	Charts, Versions string
	// Config has lines of YAML that extend the product's built-in config.
	Config string
	// Tool is the path of another agones-olm than the one under test.
	Tool string
}

// RealCharts asks for a range of Agones's versions.
func RealCharts(versions string) Request {
	return Request{Product: Agones, Charts: Shared("agones-charts"), Versions: versions}
}

// Publish releases a range of the real charts. Tests that name the same range share one release, and must not change it.
func Publish(t testing.TB, versions string) Release {
	t.Helper()
	return PublishInTurn(t, RealCharts(versions))
}

var releases memo[Release]

// PublishInTurn runs requests in turn, in one project and to one namespace. Tests that give the same share one release.
func PublishInTurn(t testing.TB, requests ...Request) Release {
	t.Helper()
	host := Registry(t)
	release, err := releases.get(fmt.Sprint(requests), func() (Release, error) {
		dir, err := scratch("release")
		if err != nil {
			return Release{}, err
		}

		r := Release{Product: requests[0].Product, Dir: dir, Registry: host + "/" + filepath.Base(dir)}
		for _, request := range requests {
			if err := r.add(request); err != nil {
				return Release{}, err
			}
		}
		return r, nil
	})
	Check(t, err)
	return release
}

func (r Release) add(request Request) error {
	name := request.Product.Name
	config := "formatVersion: 1\nextends: " + name + "\n" + request.Config
	if err := writeFile(filepath.Join(r.Dir, "config", name+".yaml"), []byte(config), 0o644); err != nil {
		return err
	}

	_, err := output(exec.Command(cmp.Or(request.Tool, Binary()), "-C", r.Dir, "--config", name, "release",
		"--repo", request.Charts, "--versions", request.Versions, "--registry", r.Registry, "--platform", "linux/"+runtime.GOARCH))
	return err
}

// CatalogImage names the newest catalog.
func (r Release) CatalogImage() string {
	return r.Registry + "/" + r.Product.Package + "-catalog:latest"
}

// memo computes each key's value once, however many tests ask at the same time.
type memo[V any] struct{ results sync.Map }

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	once, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}
