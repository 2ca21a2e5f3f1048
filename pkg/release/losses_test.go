package release_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestDeletedLatestComesBackOnItsBase(t *testing.T) {
	w := newWorld(t)
	fixture.Base{Architectures: both, Files: filesNamed("bin/opm")}.Push(t, w.base("opm"))
	w.release("1.0.0")
	w.release("1.1.0")
	// The newest catalog has the same versions as the one before it.
	w.options.Platforms = []oci.Platform{"linux/amd64", "linux/arm64"}
	w.options.CatalogBase = w.base("opm")
	w.release("1.1.0")
	before := w.tags()

	fixture.Must(t, crane.Delete(w.ref(latest)))
	w.options.Platforms = nil
	w.options.CatalogBase = ""
	s := w.release("1.1.0")

	equal(t, "tags", w.tags(), before)
	equal(t, "command", w.config(latest, "arm64").Cmd, []string{"serve", "/configs"})
	if notes := fmt.Sprint(s.Notes); !strings.Contains(notes, "builds on "+s.Catalog.Permanent) {
		t.Errorf("notes: %s", notes)
	}
}

func TestMissingImageIsNamed(t *testing.T) {
	for _, tag := range []string{"sample:v1.0.0", "sample-operator:v1.1.0", "sample:v1.2.0"} {
		t.Run(tag, func(t *testing.T) {
			w := newWorld(t)
			w.release("")
			digest := w.tags()[tag]
			fixture.Must(t, crane.Delete(w.ref(tag)))

			_, name, _ := strings.Cut(tag, ":")
			w.refuse("", tag+" is missing or has moved", "crane tag ", digest+" "+name)

			w.registry.Play(w.registry.CollectUntagged)
			w.refuse("", tag+" is missing, and the catalog names it", digest, name[1:]+"-1 under catalog.rebuilds")

			w.extra = fmt.Sprintf("catalog: {rebuilds: [%s-1]}", name[1:])
			s := w.release("")
			equal(t, "published", publishedIn(s), name[1:]+"-1")
			if notes := fmt.Sprint(s.Notes); !strings.Contains(notes, tag+" is missing") {
				t.Errorf("notes: %s", notes)
			}
		})
	}
}

func TestMovedTagIsNamedWhenTheCatalogChanges(t *testing.T) {
	for name, c := range map[string]struct{ versions, extra string }{
		"new version": {"<=1.1.1", ""},
		"deprecation": {"<=1.1.0", "catalog: {deprecations: [{version: 1.0.0, message: Old.}]}"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("<=1.1.0")
			fixture.Must(t, crane.Tag(w.ref("sample:v1.1.0"), "v1.0.0"))

			w.extra = c.extra
			s := w.refuse(c.versions, "sample:v1.0.0 is missing or has moved")
			equal(t, "complaints about it", strings.Count(complaints(s), "has moved"), 1)
		})
	}
}

func TestNoEdgeIsAddedFromAMissingBundle(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	fixture.Must(t, crane.Delete(w.ref("sample-operator:v1.0.0")))
	w.registry.Play(w.registry.CollectUntagged)

	s := w.refuse("1.1.0", "the upgrade from 1.0.0 to 1.1.0 cannot be checked", "sample-operator:v1.0.0 is missing")
	equal(t, "published", publishedIn(s), "")
}

func TestCatalogCopiedWithoutItsImages(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	fixture.Must(t, crane.Copy(w.ref(latest), w.registry.Backdoor+"/copy/"+latest))
	w.options.Registry = w.registry.Host + "/copy"

	s := w.refuse("1.0.0", "/copy/sample:v1.0.0 is missing", "/copy/sample-operator:v1.0.0 is missing")
	for _, command := range regexp.MustCompile(`"crane copy (\S+) (\S+)"`).FindAllStringSubmatch(complaints(s), -1) {
		fixture.Must(t, crane.Copy(command[1], command[2]))
	}

	if notes := fmt.Sprint(w.release("<=1.1.0").Notes); !strings.Contains(notes, "still pull its earlier bundles from "+w.registry.Host+"/org/") {
		t.Errorf("notes: %s", notes)
	}
}

func TestVanishedOperandBlocksOnlyAVersionThatIsWanted(t *testing.T) {
	w := newWorld(t)
	mirror := w.registry.Backdoor + "/mirror"
	mirrored := fmt.Sprintf("images: {mirrors: [{source: registry.example.com, mirror: %q}]}", mirror)
	for _, operand := range []string{"sample/lobby-server:1.1.0", "sample/lobby-sidecar:1.1.0", "tools/kubectl:1.34"} {
		fixture.Base{Architectures: both}.Push(t, mirror+"/"+operand)
	}
	w.extra = mirrored
	w.options.PinOperands = true
	w.refuse("1.0.0 || 1.1.0", "lobby-server:1.0.0", "leave it out of chart.versions")

	w.extra = mirrored + "\nchart: {versions: 1.1.0}"
	if notes := fmt.Sprint(w.release("").Notes); !strings.Contains(notes, "1.0.0 is outside chart.versions") {
		t.Errorf("notes: %s", notes)
	}

	// Once a version is published, its operands no longer matter, even to a run that would generate it anew.
	fixture.Must(t, crane.Delete(mirror+"/sample/lobby-server:1.1.0"))
	w.tool = "two"
	w.release("")
	equal(t, "stable", w.channels()["stable"], "1.1.0")
}
