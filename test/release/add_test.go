//go:build real

package release

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func publicFolders(t *testing.T, name string) []string {
	t.Helper()
	entries, err := os.ReadDir(harness.Shared(name))
	fixture.Must(t, err)

	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, harness.Shared(name, entry.Name()))
		}
	}
	return dirs
}

type addReport struct {
	Bundles []struct{ Package, Name, Image string }
}

func add(t *testing.T, args ...string) addReport {
	t.Helper()
	var r addReport
	fixture.Must(t, json.Unmarshal([]byte(run(t, harness.Binary(), append([]string{"add", "-o", "json"}, args...)...)), &r))
	return r
}

// opm runs the real one, with leave to pull from a registry on loopback.
func opm(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("opm", append(args, "--use-http", "-o", "yaml")...)
	cmd.Env = fixture.EnvironmentForOPM(t, harness.Registry(t))
	return harness.Output(t, cmd)
}

const csvMetadata = "--migrate-level=bundle-object-to-csv-metadata"

func TestPublicBundlesGoIntoOneCatalog(t *testing.T) {
	catalog := harness.Registry(t) + "/public/catalog"
	bundles := publicFolders(t, "public-bundles")
	first := add(t, bundles[0], "--catalog", catalog, hostPlatform)
	added := append(first.Bundles, add(t, append(bundles[1:], "--catalog", catalog)...).Bundles...)
	if len(added) != 37 {
		t.Fatalf("%d of %d bundles were added", len(added), len(bundles))
	}
	configs := filepath.Join(export(t, catalog), "configs")
	run(t, "opm", "validate", configs)
	run(t, harness.Binary(), "verify", "--catalog", catalog)

	images := []string{"render", csvMetadata}
	for _, b := range added {
		images = append(images, b.Image)
	}
	rendered := opm(t, images...)
	for _, b := range added {
		text := fixture.ReadFile(t, filepath.Join(configs, b.Package, "catalog.yaml"))
		if entry := text[strings.Index(text, "---\nimage: "):]; !strings.Contains(rendered, entry) {
			t.Errorf("the entry of %s is not what opm renders", b.Name)
		}
	}
}

func TestBundleJoinsEachPublicCatalog(t *testing.T) {
	registry := harness.Registry(t) + "/joined"
	before, err := fileset.ReadDir(harness.Shared("public-catalogs"))
	fixture.Must(t, err)
	dir := filepath.Join(t.TempDir(), "catalog")
	fixture.Must(t, before.WriteDir(dir))

	for _, name := range before.Names() {
		content, err := declcfg.LoadReader(bytes.NewReader(before[name]))
		fixture.Must(t, err)
		pkg := content.Packages[0]
		// The earlier bundles are on quay.io, which a test does not reach.
		add(t, fixture.Bundle{Package: pkg.Name, Version: "99.0.0", Channels: pkg.DefaultChannel}.Folder(t), "--catalog", dir, "--registry", registry, "--skip", "edge-accepted")

		after, err := fileset.ReadDir(dir)
		fixture.Must(t, err)
		if changed := after.Changes(before); !slices.Equal(changed, []string{name}) {
			t.Errorf("a bundle of %s changes %v", pkg.Name, changed)
		}
		fixture.OnlyGains(t, string(before[name]), string(after[name]))
		before = after
	}
	run(t, "opm", "validate", dir)
}

func TestOPMRendersAChangedTemplateAsAddDoes(t *testing.T) {
	registry, dir := harness.Registry(t)+"/template", t.TempDir()
	add(t, fixture.Bundle{Version: "1.0.0"}.Folder(t), "--catalog", dir+"/catalog", "--registry", registry, "--bundle-objects")
	template := run(t, "opm", "alpha", "convert-template", "basic", dir+"/catalog/widgets/catalog.yaml", "-o", "yaml")
	fixture.WriteFile(t, dir+"/basic.yaml", template)
	alone := t.TempDir() + "/basic.yaml"
	fixture.WriteFile(t, alone, template)

	for _, catalog := range []string{dir, alone} {
		add(t, fixture.Bundle{Version: "1.1.0"}.Folder(t), "--catalog", catalog, "--registry", registry)
	}
	ours := fixture.ReadFile(t, dir+"/catalog/widgets/catalog.yaml")
	for _, file := range []string{dir + "/basic.yaml", alone} {
		if theirs := opm(t, "alpha", "render-template", "basic", file); theirs != ours || !strings.Contains(ours, "replaces: widgets.v1.0.0") {
			t.Errorf("opm renders %s as:\n%s\nand add as:\n%s", file, theirs, ours)
		}
	}
}

func TestCatalogThatOPMBuiltKeepsItsServer(t *testing.T) {
	registry, stage := harness.Registry(t)+"/continued", t.TempDir()
	catalog := registry + "/catalog:latest"
	pushOPM(t, catalog)
	run(t, "cp", "-r", harness.Shared("public-catalogs"), stage+"/configs")
	run(t, "opm", "serve", stage+"/configs", "--cache-dir", stage+"/tmp/cache", "--cache-only", "--termination-log", stage+"/log", "--pprof-addr=")
	for _, dir := range []string{"configs", "tmp"} {
		run(t, "tar", "-cf", stage+"/layer.tar", "-C", stage, dir)
		run(t, "crane", "append", "-b", catalog, "-f", stage+"/layer.tar", "-t", catalog)
	}
	run(t, "crane", "mutate", catalog, "--entrypoint", "/bin/opm", "--cmd", "serve,/configs,--cache-dir=/tmp/cache",
		"--label", "operators.operatorframework.io.index.configs.v1=/configs")

	add(t, harness.Publish(t, "1.60.0").Dir+"/bundles/agones-operator/1.60.0", "--catalog", catalog)
	expectServed(t, catalog, "agones-operator.v1.60.0")
	root := export(t, catalog)
	run(t, "test", "-x", root+"/bin/opm")
	run(t, "diff", "-r", "--exclude", "agones-operator", stage+"/configs", root+"/configs")
}
