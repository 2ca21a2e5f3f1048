//go:build real

package install

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// runbook returns the blocks of commands under one heading of the page, which must have so many.
func runbook(t *testing.T, heading string, blocks int) []string {
	t.Helper()
	_, section, _ := strings.Cut(fixture.ReadFile(t, harness.Checkout()+"/docs/runbooks.md"), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")

	var scripts []string
	for _, match := range shellBlock.FindAllStringSubmatch(section, -1) {
		scripts = append(scripts, match[1])
	}
	if len(scripts) != blocks {
		t.Fatalf("%q has %d blocks of commands, want %d", heading, len(scripts), blocks)
	}
	return scripts
}

// desk is the shell of someone who follows a runbook.
type desk struct {
	dir     string
	cluster *harness.Cluster
}

func (d desk) run(t *testing.T, script string, variables ...string) string {
	t.Helper()
	cmd := d.cluster.Command("bash", "-euc", "exec 2>&1\n"+script)
	cmd.Dir = d.dir
	cmd.Env = append(cmd.Env, harness.CosignPassword, "PATH="+filepath.Dir(harness.Binary())+":"+os.Getenv("PATH"))
	cmd.Env = append(cmd.Env, variables...)
	return harness.Output(t, cmd)
}

// switchable stands before the real registry, until it is switched off.
func switchable(t *testing.T) (host string, off *atomic.Bool) {
	off = &atomic.Bool{}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: harness.Registry(t)})
	return fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if off.Load() {
			fixture.Refuse(w, http.StatusForbidden, "DENIED", "switched off")
			return
		}
		proxy.ServeHTTP(w, r)
	})), off
}

func TestRunbooks(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	operands := fixture.NewOperands(t)
	host, off := switchable(t)
	source, staging, mirror := host+"/production", harness.Registry(t)+"/staging", harness.Registry(t)+"/inside"
	variables := []string{"REGISTRY=" + source, "STAGING=" + staging, "MIRROR=" + mirror}

	outside := desk{dir: t.TempDir(), cluster: harness.NewCluster(t)}
	harness.CosignKeys(t, outside.dir)
	fixture.WriteFile(t, outside.dir+"/config/agones.yaml", fmt.Sprintf(
		"extends: agones\nchart: {repository: %q, versions: '>=1.58'}\nimages: {mirrors: %s}\npublish: {platforms: [linux/%s], pinOperands: true}",
		harness.Shared("agones-charts"), operands.Mirrors(), runtime.GOARCH))

	step(t, "staging to production", func(t *testing.T) {
		printed := outside.run(t, runbook(t, "Staging to production", 1)[0], variables...)
		expectInOrder(t, printed, "Published: 1.58.0, 1.59.0, 1.60.0", "Rolled out agones 1.60.0", "Copied:", "ours are signed")

		promoted := outside.run(t, `for image in agones-operator-catalog:latest agones-operator:v1.60.0; do crane export "$REGISTRY/$image" - | tar -xO; done`, variables...)
		if strings.Contains(promoted, staging) || !strings.Contains(promoted, source+"/agones@") {
			t.Error("what is promoted does not name production alone")
		}
		run(t, outside.cluster, 0, "uninstall")
	})

	step(t, "a CVE", func(t *testing.T) {
		printed := outside.run(t, runbook(t, "A CVE in the operator", 1)[0], variables...)
		expectInOrder(t, printed, "1.60.0", "builtin", "go1.", "v4.", "yes", "Published: 1.59.0-1, 1.60.0-1", "with 5 builds", "ours are signed")
	})

	step(t, "a bad release", func(t *testing.T) {
		printed := outside.run(t, strings.Join(runbook(t, "A bad release", 2), ""), variables...)
		expectInOrder(t, printed, "Withdrawn: 1.60.0;", "Withdrawn: 1.60.0-1;", "Published: 1.60.0-2")
	})

	step(t, "the next scheduled release changes nothing", func(t *testing.T) {
		const release = `mkdir empty && cp -r config empty && agones-olm -C empty release --registry "$REGISTRY" --sign-key cosign.key`
		expectInOrder(t, outside.run(t, release, variables...), "Published: nothing new", "up to date")
	})

	step(t, "an air gap", func(t *testing.T) {
		scripts := runbook(t, "An air gap", 5)
		outside.run(t, scripts[0], variables...)
		inside := desk{dir: t.TempDir(), cluster: outside.cluster}
		outside.run(t, "mv transfer cosign.pub "+inside.dir)
		off.Store(true)
		operands.Play(func(w http.ResponseWriter, _ *http.Request) bool {
			return fixture.Refuse(w, http.StatusForbidden, "DENIED", "switched off")
		})

		expectInOrder(t, inside.run(t, scripts[1], variables...), "Copied:", "1.60.0-2")
		expectInOrder(t, inside.run(t, scripts[1], variables...), "Copied:    0 images")
		hosts := t.TempDir()
		inside.run(t, scripts[2], "HOSTS_DIR="+hosts)
		expectOLMv1GetsTheFiles(t, inside, scripts[3])
		expectInOrder(t, inside.run(t, scripts[4], variables...), "Verified the signatures", "Rolled out agones 1.60.0")
		expectInOrder(t, inside.run(t, "agones-olm install"), "Verified the signatures", "Rolled out agones 1.60.0")

		operator := deployment(t, inside.cluster, harness.Package).Spec.Template.Spec.Containers[0].Image
		operand := deployment(t, inside.cluster, "agones-controller").Spec.Template.Spec.Containers[0].Image
		bundle := source + "/agones-operator@" + strings.TrimSpace(inside.run(t, `crane digest "$MIRROR/agones-operator:v1.60.0-2"`, variables...))
		socket := startContainerd(t)
		for _, image := range []string{strings.Replace(operator, mirror, source, 1), operator, bundle, operand, mirror + "/agones-operator-catalog:latest"} {
			pullAsCRIO(t, inside.dir+"/cluster/containers", image)
			harness.Output(t, exec.Command("ctr", "--address", socket, "content", "fetch", "--hosts-dir", hosts, "--plain-http", image))
		}
	})
}
