package cli_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// author runs commands on one catalog, with no project.
type author struct {
	publisher
	catalog string
}

func newAuthor(t *testing.T, settings string) author {
	p := newPublisher(t, settings)
	return author{publisher: p, catalog: p.registry + "/catalog"}
}

func (a author) on(args ...string) outcome {
	a.t.Helper()
	return execute(a.t, append([]string{"-C", a.dir, "--config", "sample", "--catalog", a.catalog}, args...)...)
}

func (a author) add(b fixture.Bundle, args ...string) outcome {
	a.t.Helper()
	return a.on(append([]string{"add", b.Folder(a.t), "--catalog-base", "scratch"}, args...)...)
}

func (a author) tags() map[string]string {
	return fixture.Tags(a.t, a.registry, "catalog", "widgets-bundle")
}

func (a author) files() map[string]string {
	return fixture.Files(a.t, fixture.Pull(a.t, a.catalog, "amd64"))
}

// changesNothing fails if a command moves or adds a tag.
func (a author) changesNothing(run func()) {
	a.t.Helper()
	before := a.tags()
	run()
	if after := a.tags(); !maps.Equal(before, after) {
		a.t.Errorf("the tags were %v, and are %v", before, after)
	}
}

func TestAddPromoteAndWithdraw(t *testing.T) {
	a := newAuthor(t, "")
	first := fixture.Bundle{Version: "1.0.0"}
	a.changesNothing(func() { a.add(first, "--dry-run").expect(t, 0, "Added:     widgets.v1.0.0", "") })
	a.add(first).expect(t, 0, a.registry+"/widgets-bundle@sha256:", "")
	if a.tags()["widgets-bundle:v1.0.0"] == "" {
		t.Errorf("the bundle lacks its version's tag: %v", a.tags())
	}

	a.changesNothing(func() {
		a.add(first).expect(t, 0, "Unchanged: widgets.v1.0.0", "")
		a.on("add", first.Push(t, a.host+"/other/widgets:1")).expect(t, 0, "is up to date", "")
		a.add(fixture.Bundle{Version: "1.0.0", Image: "registry.invalid/other:1"}).expect(t, 1, "", "with other content")
		a.add(fixture.Bundle{Version: "1.2.0", Replaces: "1.1.0"}).expect(t, 1, "", "clusters on widgets.v1.0.0 would be stranded")
		a.add(fixture.Bundle{Version: "1.1.0", APIVersion: "v2"}).expect(t, 1, "", "to widgets.v1.1.0 would fail")
		a.add(fixture.Bundle{Version: "1.1.0", APIVersion: "V 2"}).expect(t, 1, "", "OLM could not install")
		a.on("add", t.TempDir()).expect(t, 1, "", "is no bundle")
	})

	image := fixture.Bundle{Version: "1.1.0"}.Push(t, a.host+"/other/widgets:2")
	a.on("add", image, "--channel", "candidate").expect(t, 0, "candidate, where it replaces widgets.v1.0.0", "")
	a.add(fixture.Bundle{Version: "1.2.0", Replaces: "1.1.0"}, "--channel", "candidate").expect(t, 0, "candidate, where it replaces widgets.v1.1.0", "")
	a.on("promote", "widgets.v1.2.0", "--to", "stable").expect(t, 0, "stable, where it replaces widgets.v1.0.0; skips widgets.v1.1.0", "")
	a.changesNothing(func() {
		a.on("promote", "1.2.0", "--to", "stable").expect(t, 0, "Unchanged:", "")
		a.on("promote", "1.3.0", "--to", "stable").expect(t, 1, "", "its newest is widgets.v1.2.0")
	})
	a.on("graph", "--from", "1.0.0").expect(t, 0, "1.2.0", "")

	a.on("withdraw", "1.2.0", "--reason", "Faulty.").expect(t, 0, "stable, where clusters on it stay", "")
	a.on("status").expect(t, 0, "withdrawn: Faulty.", "")
	a.add(fixture.Bundle{Version: "1.2.0", Replaces: "1.1.0"}).expect(t, 1, "", "is withdrawn: Faulty.")
	a.on("withdraw", "1.0.0", "--reason", "Old.").expect(t, 1, "", "the default channel stable would be empty")
	a.add(fixture.Bundle{Version: "1.3.0", Replaces: "1.2.0"}).expect(t, 0, "replaces widgets.v1.0.0; skips widgets.v1.2.0", "")
	a.on("withdraw", "widgets.v1.2.0", "--undo").expect(t, 0, "Restored:  widgets.v1.2.0", "")
	a.on("verify").expect(t, 0, "Verified:  5 images", "")

	fixture.Must(t, crane.Delete(a.host+"/other/widgets@"+fixture.Tags(t, a.host, "other/widgets")["other/widgets:2"]))
	a.on("verify", "--package", "widgets").expect(t, 1, "is missing", "1 problem")
}

func TestEachTagOfACatalogHasItsOwnHistory(t *testing.T) {
	a := newAuthor(t, "")
	old := author{a.publisher, a.catalog + ":v4.16.0"}
	a.add(fixture.Bundle{Version: "1.0.0"}).expect(t, 0, "catalog:log_latest_", "")
	old.add(fixture.Bundle{Package: "gadgets", Version: "1.0.0"}, "--bundle-objects").expect(t, 0, "catalog:log_v4.16.0_", "")
	old.add(fixture.Bundle{Package: "gadgets", Version: "1.1.0"}).expect(t, 0, "Added:", "")

	a.on("verify").expect(t, 0, "with 1 build", "")
	if text := old.files()["configs/gadgets/catalog.yaml"]; strings.Count(text, "olm.bundle.object") != 4 || old.files()["configs/widgets/catalog.yaml"] != "" {
		t.Errorf("v4.16.0 has:\n%s", text)
	}

	pinned := author{a.publisher, a.catalog + "@" + a.tags()["catalog:v4.16.0"]}
	pinned.on("status").expect(t, 0, "gadgets.v1.1.0", "")
	pinned.add(fixture.Bundle{Version: "1.0.0"}).expect(t, 1, "", "name the catalog by its tag")
}

func TestAddToAFolder(t *testing.T) {
	a := newAuthor(t, "")
	a.catalog = filepath.Join(t.TempDir(), "catalog")
	a.add(fixture.Bundle{Version: "1.0.0"}).expect(t, 1, "", "give --registry")
	a.add(fixture.Bundle{Version: "1.0.0"}, "--registry", a.registry, "--dry-run").expect(t, 0, "widgets/catalog.yaml", "")
	if _, err := os.Stat(a.catalog); err == nil || len(a.tags()) > 0 {
		t.Fatal("something was written")
	}

	a.add(fixture.Bundle{Version: "1.0.0"}, "--registry", a.registry).expect(t, 0, "File:", "")
	a.add(fixture.Bundle{Version: "1.1.0", Channels: "fast"}, "--registry", a.registry).expect(t, 0, "File:", "")
	a.on("promote", "widgets.v1.1.0", "--to", "stable", "--default-channel", "fast").expect(t, 0, "The default channel of widgets is now fast", "")
	a.on("graph", "--from", "1.0.0", "--channel", "stable").expect(t, 0, "1.1.0", "")
}

func TestSignedCatalogStaysSigned(t *testing.T) {
	a := newAuthor(t, "")
	a.add(fixture.Bundle{Version: "1.0.0"}).expect(t, 0, "Added:", "")
	a.on("verify", "--key", a.publicKey).expect(t, 1, "unsigned", "")
	a.add(fixture.Bundle{Version: "1.1.0"}, "--sign-key", a.key).expect(t, 1, "", "is not signed with this key")

	a.on("sign", a.tags()["catalog:latest"], "--sign-key", a.key).expect(t, 0, "Signed:    1 image", "")
	a.changesNothing(func() { a.add(fixture.Bundle{Version: "1.1.0"}).expect(t, 1, "", "give --sign-key") })
	a.add(fixture.Bundle{Version: "1.1.0"}, "--sign-key", a.key).expect(t, 0, "Added:", "")
	a.on("verify", "--key", a.publicKey).expect(t, 0, "the catalog is signed", "")
	a.on("status", "--key", a.publicKey).expect(t, 0, "signed: yes", "")
}

// pushForeign publishes a catalog as opm's Dockerfile lays it out: opm, the files, and their cache.
func (a author) pushForeign(configs map[string][]byte) {
	img := empty.Image
	for _, files := range []map[string][]byte{{"bin/opm": []byte("opm")}, configs, {"tmp/cache/digest": []byte("stale")}} {
		layer, err := crane.Layer(files)
		fixture.Must(a.t, err)
		img, err = mutate.AppendLayers(img, layer)
		fixture.Must(a.t, err)
	}
	img, err := mutate.Config(img, v1.Config{
		Entrypoint: []string{"/bin/opm"}, Cmd: []string{"serve", "/catalog", "--cache-dir=/tmp/cache"},
		Labels: map[string]string{oci.ConfigsLabel: "/catalog"},
	})
	fixture.Must(a.t, err)
	fixture.Must(a.t, crane.Push(img, a.catalog))
}

const theirNotes = `{"schema":   "example.com/notes", "text": "Of widgets and the sample-operator."}`

func TestAddContinuesACatalogThatOPMBuilt(t *testing.T) {
	a := newAuthor(t, "")
	a.pushForeign(map[string][]byte{"catalog/notes.json": []byte(theirNotes)})
	a.on("verify").expect(t, 0, "Verified:", "")
	for _, version := range []string{"1.0.0", "1.1.0"} {
		a.on("add", fixture.Bundle{Version: version}.Folder(t)).expect(t, 0, "Added:", "")
	}

	files := a.files()
	want := []string{"agones-olm/record.json", "bin/opm", "configs/notes.json", "configs/widgets/catalog.yaml"}
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) || files["configs/notes.json"] != theirNotes {
		t.Errorf("the image has %v", got)
	}

	a.pushForeign(map[string][]byte{"catalog/other.json": []byte(theirNotes)})
	a.changesNothing(func() { a.add(fixture.Bundle{Version: "1.2.0"}).expect(t, 1, "", "another tool has replaced") })
}

func TestChartProjectSharesItsCatalog(t *testing.T) {
	a := newAuthor(t, "repositories: {catalog: catalog, catalogTag: games}")
	a.catalog += ":games"
	a.pushForeign(map[string][]byte{"catalog/notes.json": []byte(theirNotes)})
	a.run("release", "--versions", "1.0.0").expect(t, 0, "/org/catalog:games", "")
	a.on("add", fixture.Bundle{Version: "1.0.0"}.Folder(t)).expect(t, 0, "Added:", "")
	widgets := a.files()["configs/widgets/catalog.yaml"]

	fixture.WriteFile(t, a.dir+"/config/second.yaml", strings.Replace(fixture.ReadFile(t, a.dir+"/config/sample.yaml"), "games}", "games, operator: second}\npackage: second-operator", 1))
	a.run("release", "--versions", "1.0.0", "--config", "second").expect(t, 0, "Published: 1.0.0", "")
	a.run("release").expect(t, 0, "; 1 from before", "")
	a.on("withdraw", "sample-operator.v1.1.0", "--reason", "Faulty.").expect(t, 0, "Withdrawn: 1.1.0", "")
	a.on("withdraw", "second-operator.v1.0.0", "--reason", "Faulty.").expect(t, 1, "", "a chart project releases second-operator")
	a.add(fixture.Bundle{Package: "sample-operator", Version: "9.0.0"}).expect(t, 1, "", "a chart project releases sample-operator")
	a.on("add", fixture.Bundle{Package: "gadgets", Version: "1.0.0"}.Folder(t)).expect(t, 0, "Added:", "")

	a.changesNothing(func() { a.run("release").expect(t, 0, "3 from before", "") })
	a.run("verify").expect(t, 0, "with 3 builds", "")
	a.on("verify").expect(t, 0, "with 6 builds", "")
	a.on("status", "--package", "sample-operator").expect(t, 0, "withdrawn: Faulty.", "")
	a.run("install", "-o", "yaml", "--version", "1.1.0").expect(t, 1, "", "has withdrawn 1.1.0")
	if files := a.files(); files["configs/widgets/catalog.yaml"] != widgets || files["configs/notes.json"] != theirNotes || files["bin/opm"] == "" {
		t.Errorf("the others' files have changed: %v", slices.Sorted(maps.Keys(files)))
	}

	a.run("mirror", a.registry, a.host+"/far").expect(t, 0, "/far/catalog:games", "")
	author{a.publisher, a.host + "/far/catalog:games"}.on("status", "--package", "widgets").expect(t, 1, "", "has no package")
}

func TestAddToTheCatalogOfAChartProject(t *testing.T) {
	a := newAuthor(t, bareCatalog)
	a.catalog = a.registry + "/sample-operator-catalog"
	a.run("release", "--versions", "<=1.1.1").expect(t, 0, "Published:", "")
	a.run("withdraw", "1.1.0", "--reason", "Faulty.").expect(t, 0, "Withdrawn:", "")
	a.add(fixture.Bundle{Version: "1.0.0"}).expect(t, 0, "Added:", "")

	a.run("release").expect(t, 0, "Published: 1.2.0; 2 from before", "")
	a.run("verify").expect(t, 0, "Verified:", "")
	a.on("verify").expect(t, 0, "with 4 builds", "")
}

func TestReleaseToOneChannelAndPromote(t *testing.T) {
	a := newAuthor(t, bareCatalog)
	a.catalog = a.registry + "/sample-operator-catalog"
	hops := func(channel string) string {
		return a.on("graph", "--from", "1.0.0", "--channel", channel).stdout
	}
	a.run("release", "--versions", "1.0.0").expect(t, 0, "Published:", "")
	a.run("release", "--versions", "1.1.0", "--channel", "fast").expect(t, 0, "1.1.0 goes only to the channel fast", "")
	a.run("rebuild", "--versions", "1.1.0", "--reason", "A CVE.").expect(t, 0, "Published: 1.1.0-1", "")
	a.run("release", "--versions", "1.2.0").expect(t, 1, "", "the channel stable would skip 1.1")
	a.run("release", "--versions", "1.2.0", "--channel", "fast").expect(t, 0, "Published: 1.2.0", "")
	if !strings.Contains(hops("fast"), "1.2.0") || strings.Contains(hops("stable"), "1.1.0") {
		t.Errorf("fast:\n%sstable:\n%s", hops("fast"), hops("stable"))
	}

	far := author{a.publisher, a.host + "/far/sample-operator-catalog"}
	a.run("mirror", a.registry, a.host+"/far", "--rewrite").expect(t, 0, "Catalog:", "")
	far.on("status").expect(t, 0, "1.2.0", "")
	far.on("graph", "--channel", "stable-v1.2").expect(t, 1, "", "has no channel")

	images, fast := fixture.Tags(t, a.registry, "sample", "sample-operator"), hops("fast")
	a.run("promote", "1.2.0", "--to", "stable").expect(t, 1, "", "the channel stable would skip 1.1")
	a.run("promote", "1.1.0", "--to", "stable").expect(t, 0, "Promoted:  sample-operator-v1.1.0-1", "")
	a.on("promote", "sample-operator.v1.2.0", "--to", "stable").expect(t, 0, "Channel:   stable-v1.2", "")
	a.run("promote", "1.2.0", "--to", "stable").expect(t, 0, "In stable already", "")
	a.run("release", "--versions", "1.2.0").expect(t, 0, "4 from before", "")
	a.run("mirror", a.registry, a.host+"/far", "--rewrite").expect(t, 0, "Catalog:", "")
	far.on("graph", "--channel", "stable-v1.2").expect(t, 0, "1.2.0", "")
	if hops("fast") != fast || !strings.Contains(hops("stable"), "1.2.0") || !maps.Equal(images, fixture.Tags(t, a.registry, "sample", "sample-operator")) {
		t.Errorf("fast:\n%sstable:\n%s", hops("fast"), hops("stable"))
	}
}

func TestMirrorOfAnyCatalog(t *testing.T) {
	a := newAuthor(t, "")
	manager := a.host + "/base/runtime:v1"
	signed := []string{"--sign-key", a.key}
	for _, b := range []fixture.Bundle{{Version: "1.0.0", Image: manager}, {Version: "1.1.0", Image: manager}, {Package: "gadgets", Version: "1.0.0", Image: manager}} {
		a.add(b, signed...).expect(t, 0, "Added:", "")
	}
	older := author{a.publisher, a.catalog + "@" + a.tags()["catalog:latest"]}

	transfer := "oci:" + t.TempDir()
	a.on("mirror", transfer, "--key", a.publicKey).expect(t, 1, "", "give --sign-key")
	a.on("mirror", transfer, "--package", "widgets", "--operands", "--sign-key", a.key).expect(t, 0, "Copied:    3 images", "")
	carried := author{a.publisher, transfer + ":catalog"}
	carried.on("verify", "--operands", "--key", a.publicKey).expect(t, 0, "Verified:  4 images", "")

	place := fixture.NewRegistry(t).Host + "/far"
	far := author{a.publisher, place + "/catalog"}
	carried.on("mirror", place, "--operands", "--sign-key", a.key).expect(t, 0, "imagedigestmirrorset.yaml", "")
	carried.on("mirror", place, "--sign-key", a.key).expect(t, 0, "0 images; 3 from before", "")
	far.on("verify", "--operands", "--key", a.publicKey).expect(t, 0, "Verified:  4 images", "")
	if rules := fixture.ReadFile(t, a.dir+"/cluster/containers/registries.conf"); !strings.Contains(rules, a.registry+"/widgets-bundle") {
		t.Errorf("the nodes get:\n%s", rules)
	}
	far.add(fixture.Bundle{Version: "1.2.0"}, signed...).expect(t, 1, "", "is a mirror here")

	far.on("withdraw", "1.0.0", "--reason", "Not here.", "--sign-key", a.key).expect(t, 0, "move to widgets.v1.1.0", "")
	a.add(fixture.Bundle{Version: "1.2.0", Image: manager}, signed...).expect(t, 0, "Added:", "")
	a.on("mirror", place, "--sign-key", a.key).expect(t, 0, "Catalog:", "")
	far.on("status").expect(t, 0, "withdrawn: Not here.", "")
	far.on("verify").expect(t, 0, "with 3 builds", "")
	older.on("mirror", place, "--sign-key", a.key).expect(t, 1, "", "mirror from a newer source")
}
