//go:build compat

package compat

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// Images name their registry, so a stored one must keep its name on whichever port it is served. The program reaches
// that name through a proxy, which also keeps it from reaching anything else.
const (
	registryHost = "registry.localhost"
	namespace    = registryHost + "/org"
	runtimeBase  = "base/runtime:v1"
	catalogBase  = "base/opm:v1"
)

// project is a project folder and a registry, and the program that works on them.
type project struct {
	program, dir string
	// store is the registry's address, for the test's own reads and writes.
	store string
	proxy string
}

func emptyProject(t *testing.T, program string) project {
	store := fixture.NewRegistry(t).Host
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: store})
	proxy := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect || r.Host != registryHost {
			http.Error(w, "only plain HTTP to "+registryHost+" is served", http.StatusForbidden)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	return project{program: program, dir: t.TempDir(), store: store, proxy: "http://" + proxy}
}

// sampleProject has the program's own copy of the sample's config, on tiny base images that spare compiling the runtime.
func sampleProject(t *testing.T, program string) project {
	p := emptyProject(t, program)
	for _, base := range []string{runtimeBase, catalogBase} {
		fixture.Base{Architectures: []string{"amd64", "arm64"}}.Push(t, p.store+"/"+base)
	}
	p.run(t, 0, "init")
	p.editConfig(t, "\noperator:\n", "\noperator:\n  baseImage: "+registryHost+"/"+runtimeBase+"\n")
	return p
}

func (p project) editConfig(t *testing.T, old, replacement string) {
	t.Helper()
	file := filepath.Join(p.dir, "config", "sample.yaml")
	fixture.WriteFile(t, file, replaced(t, fixture.ReadFile(t, file), old, replacement))
}

func replaced(t *testing.T, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("no %q in:\n%s", old, text)
	}
	return strings.Replace(text, old, replacement, 1)
}

// run runs the program in the folder, expects an exit status, and returns stdout.
func (p project) run(t *testing.T, status int, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), p.program, append([]string{"--config", "sample"}, args...)...)
	cmd.Dir = p.dir
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = []string{"HOME=" + t.TempDir(), "HTTP_PROXY=" + p.proxy, "HTTPS_PROXY=" + p.proxy}

	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: want exit status %d, got %v\n%s%s", strings.Join(args, " "), status, err, &stdout, &stderr)
	}
	return stdout.String()
}
