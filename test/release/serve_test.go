//go:build real

package release

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestDefaultCatalogServesItself(t *testing.T) {
	registry := harness.Registry(t) + "/builtin"
	dir := t.TempDir()
	fixture.WriteFile(t, dir+"/config/agones.yaml", "extends: agones\ncatalog: {rebuilds: [1.60.0-1]}")
	mustRelease(t, dir, "--repo", harness.Shared("agones-charts"), "--versions", ">=1.59", "--registry", registry, hostPlatform)

	expectServed(t, registry+"/agones-operator-catalog:latest", "agones-operator-v1.60.0-1")
}

func TestCatalogOnTheOPMImageServesItself(t *testing.T) {
	host := harness.Registry(t)
	base := host + "/base/opm:v1"
	pushOPM(t, base)

	catalog := host + "/serves/agones-operator-catalog:latest"
	releaseWith := func(t *testing.T, settings string) report {
		dir := t.TempDir()
		fixture.WriteFile(t, dir+"/config/agones.yaml", "extends: agones\n"+settings)
		return mustRelease(t, dir, "--repo", harness.Shared("agones-charts"), "--versions", ">=1.59",
			"--registry", host+"/serves", hostPlatform, "--catalog-base", base)
	}

	t.Run("at first", func(t *testing.T) {
		releaseWith(t, "")
		expectServed(t, catalog, "agones-operator.v1.60.0")
	})
	t.Run("with a rebuild, a deprecation and the bundles' objects", func(t *testing.T) {
		r := releaseWith(t, "catalog: {bundleObjects: true, rebuilds: [1.60.0-1], deprecations: [{channel: stable-v1.59, message: Old.}]}")
		passesOperatorSDK(t, export(t, r.Published[0].BundleImage))
		run(t, "opm", "validate", export(t, catalog)+"/configs")
		expectServed(t, catalog, "agones-operator-v1.60.0-1")
	})
}

// pushOPM publishes an image that holds only the real opm.
func pushOPM(t *testing.T, image string) {
	opm, err := exec.LookPath("opm")
	fixture.Must(t, err)

	stage := t.TempDir()
	fixture.Must(t, os.Mkdir(stage+"/bin", 0o755))
	run(t, "cp", "-L", opm, stage+"/bin/opm")
	run(t, "tar", "-cf", stage+"/opm.tar", "-C", stage, "bin")
	run(t, "crane", "append", "--oci-empty-base", "-f", stage+"/opm.tar", "-t", image)
}

// expectServed runs the catalog's own command in the image's own files, as a user that owns none of them.
func expectServed(t *testing.T, catalog, head string) {
	root := export(t, catalog)
	fixture.WriteFile(t, root+"/etc/hosts", "127.0.0.1 localhost\n") // the kubelet's part
	config, err := fixture.Pull(t, catalog, runtime.GOARCH).ConfigFile()
	fixture.Must(t, err)

	args := slices.Concat(config.Config.Entrypoint, config.Config.Cmd)
	server := &exec.Cmd{
		Path:        args[0],
		Args:        args,
		Dir:         "/",
		Env:         []string{},
		Stderr:      t.Output(),
		SysProcAttr: &syscall.SysProcAttr{Chroot: root, Pdeathsig: syscall.SIGKILL},
	}
	// Without root, the tests' user namespace has only one ID to run as.
	onlyOneUser := strings.HasSuffix(strings.TrimSpace(fixture.ReadFile(t, "/proc/self/uid_map")), " 1")
	if !onlyOneUser {
		server.SysProcAttr.Credential = &syscall.Credential{Uid: 1000670000}
	}

	fixture.Must(t, server.Start())
	defer harness.Stop(server)
	harness.Eventually(t, "the catalog to serve its head", func() error { return servesHead(t.Context(), head) })
}

func servesHead(ctx context.Context, want string) error {
	conn, err := grpc.NewClient("127.0.0.1:50051", grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()

	request := &api.GetBundleInChannelRequest{PkgName: "agones-operator", ChannelName: "stable"}
	head, err := api.NewRegistryClient(conn).GetBundleForChannel(ctx, request) //nolint:staticcheck // OLM v0's console still calls it
	if err != nil {
		return err
	}

	if head.GetCsvName() != want || !strings.Contains(head.GetCsvJson(), "Fleet Autoscaler") {
		return errors.New("the head is " + head.GetCsvName())
	}
	return nil
}
