//go:build compat

package compat

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

	// The project of a release that could sign has a key pair, which was made for this test alone.
	privateKey = "cosign.key"
	publicKey  = "cosign.pub"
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

// sampleProject has the program's own copy of the sample's config, on tiny base images.
func sampleProject(t *testing.T, program string) project {
	p := emptyProject(t, program)
	fixture.Base{Architectures: []string{"amd64", "arm64"}}.Push(t, p.store+"/"+runtimeBase)
	p.pushCatalogBase(t)
	p.run(t, 0, "init")
	p.editConfig(t, "\noperator:\n", "\noperator:\n  baseImage: "+registryHost+"/"+runtimeBase+"\n")
	return p
}

func (p project) pushCatalogBase(t *testing.T) {
	t.Helper()
	fixture.Base{Architectures: []string{"amd64", "arm64"}, Files: map[string][]byte{"bin/opm": []byte("opm")}}.Push(t, p.store+"/"+catalogBase)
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

func (p project) signs() bool {
	_, err := os.Stat(filepath.Join(p.dir, privateKey))
	return err == nil
}

// writeFlags name the registry, and the key if the project has one.
func (p project) writeFlags() []string {
	if p.signs() {
		return []string{"--registry", namespace, "--sign-key", privateKey}
	}
	return []string{"--registry", namespace}
}

// write runs a command that writes to the registry.
func (p project) write(t *testing.T, status int, args ...string) string {
	t.Helper()
	return p.run(t, status, slices.Concat(args, p.writeFlags())...)
}

// verify fails unless all that the catalog leads to is there and, in a project with a key, signed.
func (p project) verify(t *testing.T) {
	t.Helper()
	args := []string{"verify", "--registry", namespace}
	if p.signs() {
		args = append(args, "--key", publicKey)
	}
	p.run(t, 0, args...)
}

// run runs the program in the folder, expects an exit status, and returns stdout.
func (p project) run(t *testing.T, status int, args ...string) string {
	t.Helper()
	stdout, _ := p.outputs(t, status, args...)
	return stdout
}

func (p project) outputs(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(t.Context(), p.program, append([]string{"--config", "sample"}, args...)...)
	cmd.Dir = p.dir
	cmd.Stdout, cmd.Stderr = &out, &errOut
	cmd.Env = []string{"HOME=" + t.TempDir(), "HTTP_PROXY=" + p.proxy, "HTTPS_PROXY=" + p.proxy, "COSIGN_PASSWORD=" + fixture.KeyPassword}
	cmd.Env = append(cmd.Env, "PATH="+fixture.FakeCompilerPath(t)) // no image is started here

	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: want exit status %d, got %v\n%s%s", strings.Join(args, " "), status, err, &out, &errOut)
	}
	return out.String(), errOut.String()
}
