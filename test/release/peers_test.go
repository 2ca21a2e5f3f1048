//go:build real

package release

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// export unpacks an image, with its modes, into a folder named bundle in a new root.
func export(t *testing.T, image string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "bundle")
	fixture.Must(t, os.Mkdir(dir, 0o755))
	run(t, "bash", "-o", "pipefail", "-c", `crane export --platform "$0" "$1" - | tar -xp --no-same-owner -C "$2"`, "linux/"+runtime.GOARCH, image, dir)
	return dir
}

// mistakenWarning matches what operator-sdk 1.42.0 gets wrong. It takes any right over PodDisruptionBudgets for a use
// of their removed beta version, and it predates the name that opm requires of a rebuild.
var mistakenWarning = regexp.MustCompile(`(?m)^.*(Migrate the API\(s\) for poddisruptionbudgets: \(\[[^ ]*ClusterPermissions[^ ]*\]\)"$|-v[0-9.]+-[0-9]+ is not following the recommended naming).*$`)

func passesOperatorSDK(t *testing.T, bundle string) {
	out, err := exec.Command("operator-sdk", "bundle", "validate", bundle, "--select-optional", "suite=operatorframework").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "completed successfully") || strings.Contains(mistakenWarning.ReplaceAllString(string(out), ""), "level=warn") {
		t.Errorf("operator-sdk: %v\n%s", err, out)
	}
}

// The real tests read /bundle, so they run in a root of their own.
func passesScorecard(t *testing.T, bundle string) {
	root := filepath.Dir(bundle)
	program, err := exec.LookPath("scorecard-test")
	fixture.Must(t, errors.Join(err, os.Mkdir(root+"/tmp", 0o755)))
	run(t, "cp", "-L", program, root+"/scorecard-test")
	for test := range strings.FieldsSeq("basic-check-spec olm-bundle-validation olm-crds-have-validation olm-crds-have-resources olm-spec-descriptors olm-status-descriptors") {
		cmd := &exec.Cmd{Path: "/scorecard-test", Args: []string{"scorecard-test", test}, Dir: "/", Env: []string{}, SysProcAttr: &syscall.SysProcAttr{Chroot: root}}
		var status scorecard.TestStatus
		fixture.Must(t, json.Unmarshal([]byte(harness.Output(t, cmd)), &status))
		if len(status.Results) != 1 || status.Results[0].State != scorecard.PassState {
			t.Errorf("%s: %+v", test, status)
		}
	}
}

func agreesWithOPMRender(t *testing.T, configs, image string) {
	home := t.TempDir()
	repository, _, _ := strings.Cut(image, "@")
	fixture.WriteFile(t, home+"/.config/containers/policy.json",
		`{"default":[{"type":"reject"}],"transports":{"docker":{"`+repository+`":[{"type":"insecureAcceptAnything"}]}}}`)
	cmd := exec.Command("opm", "render", "--use-http", "--migrate-level", "bundle-object-to-csv-metadata", image)
	cmd.Env = append(cmd.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home+"/.config")
	var entries [2]any
	for i, text := range []string{harness.Output(t, cmd), fixture.ReadFile(t, configs+"/agones-operator/catalog.yaml")} {
		content, err := declcfg.LoadReader(strings.NewReader(text))
		fixture.Must(t, err)
		for _, b := range content.Bundles {
			if b.Image == image {
				data, err := json.Marshal(b)
				fixture.Must(t, errors.Join(err, json.Unmarshal(data, &entries[i])))
			}
		}
	}
	if diff := cmp.Diff(entries[0], entries[1]); diff != "" || entries[0] == nil {
		t.Errorf("our entry (+) differs from opm's (-):\n%s", diff)
	}
}

// The catalog's own command runs in the image's own files, as a user that owns none of them.
func TestCatalogOnTheOPMImageServesItself(t *testing.T) {
	host, stage := harness.Registry(t), t.TempDir()
	opm, err := exec.LookPath("opm")
	fixture.Must(t, errors.Join(err, os.Mkdir(stage+"/bin", 0o755)))
	run(t, "cp", "-L", opm, stage+"/bin/opm")
	run(t, "tar", "-cf", stage+"/opm.tar", "-C", stage, "bin")
	run(t, "crane", "append", "--oci-empty-base", "-f", stage+"/opm.tar", "-t", host+"/base/opm:v1")

	for i, extra := range []string{"", "catalog: {bundleObjects: true, rebuilds: [1.60.0-1], deprecations: [{channel: stable-v1.59, message: Old.}]}"} {
		dir, catalog := t.TempDir(), host+"/serves/agones-operator-catalog:latest"
		fixture.WriteFile(t, dir+"/config/agones.yaml", "extends: agones\n"+extra)
		r := mustRelease(t, dir, "--repo", harness.Shared("agones-charts"), "--versions", ">=1.59", "--registry", host+"/serves", hostPlatform, "--catalog-base", host+"/base/opm:v1")
		root := export(t, catalog)
		if extra != "" {
			passesOperatorSDK(t, export(t, r.Published[0].BundleImage))
			run(t, "opm", "validate", root+"/configs")
		}
		fixture.WriteFile(t, root+"/etc/hosts", "127.0.0.1 localhost\n") // the kubelet's part
		config, err := fixture.Pull(t, catalog, runtime.GOARCH).ConfigFile()
		fixture.Must(t, err)
		args := append(config.Config.Entrypoint, config.Config.Cmd...)
		cmd := &exec.Cmd{Path: args[0], Args: args, Dir: "/", Env: []string{}, SysProcAttr: &syscall.SysProcAttr{Chroot: root, Pdeathsig: syscall.SIGKILL}}
		// Without root, the tests' user namespace has only one ID to run as.
		if !strings.HasSuffix(strings.TrimSpace(fixture.ReadFile(t, "/proc/self/uid_map")), " 1") {
			cmd.SysProcAttr.Credential = &syscall.Credential{Uid: 1000670000}
		}
		cmd.Stderr = t.Output()
		fixture.Must(t, cmd.Start())
		harness.Eventually(t, "opm to serve the head", func() error {
			return servesHead(t.Context(), []string{"agones-operator.v1.60.0", "agones-operator-v1.60.0-1"}[i])
		})
		_, _ = cmd.Process.Kill(), cmd.Wait()
	}
}

func servesHead(ctx context.Context, want string) error {
	conn, err := grpc.NewClient("127.0.0.1:50051", grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func(c io.Closer) { _ = c.Close() }(conn)
	head, err := api.NewRegistryClient(conn).GetBundleForChannel(ctx, &api.GetBundleInChannelRequest{PkgName: "agones-operator", ChannelName: "stable"}) //nolint:staticcheck // OLM v0's console still calls it
	if err == nil && (head.GetCsvName() != want || !strings.Contains(head.GetCsvJson(), "Fleet Autoscaler")) {
		return errors.New("the head is " + head.GetCsvName())
	}
	return err
}
