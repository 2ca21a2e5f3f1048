package release_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func (w *world) config(tag, arch string) v1.Config {
	w.t.Helper()
	img := fixture.Pull(w.t, w.ref(tag), arch)
	fixture.Must(w.t, validate.Image(img))
	config, err := img.ConfigFile()
	fixture.Must(w.t, err)
	equal(w.t, "architecture of "+tag, config.Architecture, arch)
	return config.Config
}

func TestBothFamiliesOfBaseKeepBothPlatforms(t *testing.T) {
	for _, docker := range []bool{true, false} {
		t.Run(fmt.Sprint("docker=", docker), func(t *testing.T) {
			w := newWorld(t)
			w.registry.Play(w.registry.StrictManifests)
			labels := map[string]string{"quay.expires-after": "1d", "quay.immutable": "true", "vendor": "someone"}
			fixture.Base{Docker: docker, Architectures: both, Config: v1.Config{Labels: labels, User: "root"}}.Push(t, w.base("runtime"))
			opm := v1.Config{Labels: labels, Entrypoint: []string{"/bin/opm"}}
			fixture.Base{Docker: docker, Architectures: both, Config: opm, Files: filesNamed("bin/opm")}.Push(t, w.base("opm"))
			w.options.Platforms, w.options.CatalogBase = []oci.Platform{"linux/amd64", "linux/arm64"}, w.base("opm")
			w.release("1.0.0")
			for _, arch := range both {
				equal(t, "base", fixture.Files(t, fixture.Pull(t, w.ref("sample:v1.0.0"), arch))["base"], "base/runtime "+arch)
				op, catalog := w.config("sample:v1.0.0", arch), w.config(latest, arch)
				equal(t, "operator", fmt.Sprint(op.User, op.WorkingDir, op.Entrypoint), "1001[/usr/local/bin/operator --chart=/opt/operator]")
				equal(t, "catalog", fmt.Sprint(catalog.Entrypoint, catalog.Cmd, catalog.Labels[oci.ConfigsLabel]), "[/bin/opm] [serve /configs]/configs")
				for _, got := range []map[string]string{op.Labels, catalog.Labels} {
					equal(t, "labels", []string{got["quay.expires-after"], got["quay.immutable"], got["vendor"], got["org.opencontainers.image.version"]},
						[]string{"", "", "agones-olm", "1.0.0"})
				}
			}
			manifest, err := fixture.Pull(t, w.ref("sample-operator:v1.0.0"), "amd64").Manifest()
			fixture.Must(t, err)
			equal(t, "created", manifest.Annotations["org.opencontainers.image.created"], "2026-01-15T12:00:00Z")
			equal(t, "package label", w.config("sample-operator:v1.0.0", "amd64").Labels["operators.operatorframework.io.bundle.package.v1"], "sample-operator")
		})
	}
}

func TestCatalogKeepsItsBaseAndPlatforms(t *testing.T) {
	w := newWorld(t)
	fixture.Base{Architectures: both, Files: filesNamed("bin/opm")}.Push(t, w.base("opm"))
	w.options.Platforms, w.options.CatalogBase = []oci.Platform{"linux/amd64", "linux/arm64"}, w.base("opm")
	w.release("1.0.0")
	w.options.Platforms, w.options.CatalogBase = nil, ""
	equal(t, "updated by an idle run", w.release("1.0.0").Catalog.Updated, false)
	w.release("1.1.0")
	equal(t, "command", w.config(latest, "arm64").Cmd, []string{"serve", "/configs"})
	w.options.CatalogBase = catalog.NoBase
	w.release("1.1.0")
	equal(t, "command", w.config(latest, "arm64").Cmd, nil)
}

func TestBaseThatLacksAPlatform(t *testing.T) {
	w := newWorld(t)
	fixture.Base{Architectures: []string{"amd64"}}.Push(t, w.base("runtime"))
	w.options.Platforms = []oci.Platform{"linux/amd64", "linux/arm64"}
	w.refuse("1.0.0", w.base("runtime")+" has no linux/arm64")
	w.options.Platforms, w.options.DefaultPlatforms = nil, w.options.Platforms
	w.release("1.0.0")
}

func TestPinnedOperandsAreWhatTheChartRuns(t *testing.T) {
	w := newWorld(t)
	mirror := w.registry.Backdoor + "/mirror"
	w.extra = fmt.Sprintf("images: {mirrors: [{source: registry.example.com, mirror: %q}]}", mirror)
	w.options.PinOperands = true
	var want []string
	for _, operand := range []string{"sample/lobby-server:1.0.0", "sample/lobby-sidecar:1.0.0", "tools/kubectl:1.34", "sample/lobby-server:1.1.0"} {
		fixture.Base{Architectures: both}.Push(t, mirror+"/"+operand)
		digest, err := crane.Digest(mirror + "/" + operand)
		fixture.Must(t, err)
		want = append(want, imageref.Repository(mirror+"/"+operand)+"@"+digest)
	}
	want = want[:3]
	s := w.refuse("1.0.0 || 1.1.0", "build 1.1.0", "lobby-sidecar:1.1.0", "404")
	equal(t, "published", publishedIn(s), "1.0.0")

	files := fileset.Set{}
	for name, text := range fixture.Files(t, fixture.Pull(t, w.ref("sample:v1.0.0"), "amd64")) {
		files[name] = []byte(text)
	}
	cfg := w.project().Config
	analysis, err := chart.Analyze(operator.Chart(files, cfg), s.Published[0].Version, cfg)
	fixture.Must(t, err)
	equal(t, "images that the chart runs", analysis.Images(), want)
	csv := fixture.Files(t, fixture.Pull(t, w.ref("sample-operator:v1.0.0"), "amd64"))["manifests/sample-operator.clusterserviceversion.yaml"]
	for _, text := range append(want, `features.operators.openshift.io/disconnected: "true"`) {
		if !strings.Contains(csv, text) {
			t.Errorf("the CSV lacks %s", text)
		}
	}
}

func TestBuildWritesALayout(t *testing.T) {
	w := newWorld(t)
	w.options.Registry = ""
	w.release("<=1.1.0")
	index, err := layout.ImageIndexFromPath(filepath.Join(w.dir, "dist"))
	fixture.Must(t, err)
	fixture.Must(t, validate.Index(index))
	manifest, err := index.IndexManifest()
	fixture.Must(t, err)
	var names []string
	for _, m := range manifest.Manifests {
		names = append(names, m.Annotations["org.opencontainers.image.ref.name"])
		img, err := index.Image(m.Digest)
		fixture.Must(t, err)
		for name, text := range fixture.Files(t, img) {
			if strings.Contains(name, "certs/") || strings.Contains(text, "stands for a private key") {
				t.Errorf("the packaged key reached %s", name)
			}
		}
	}
	equal(t, "names", names, []string{"sample:v1.0.0", "sample-operator:v1.0.0", "sample:v1.1.0", "sample-operator:v1.1.0", latest})
	equal(t, "requests", w.registry.Requests(), nil)
}

func TestBuildLeavesAForeignDistAlone(t *testing.T) {
	w := newWorld(t)
	w.options.Registry = ""
	notes := filepath.Join(w.dir, "dist", "notes.txt")
	fixture.WriteFile(t, notes, "mine")
	w.refuse("1.0.0", "other than an OCI layout")
	_, err := os.Stat(notes)
	fixture.Must(t, err)
}
