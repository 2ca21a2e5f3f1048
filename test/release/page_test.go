//go:build real

package release

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/page"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

const (
	shownBuilds = `[...document.querySelectorAll("section")].filter(s => s.checkVisibility()).map(s => s.dataset.version).join(" ")`
	markedNodes = `[...document.querySelectorAll(".on-path text")].map(n => n.textContent).reverse().join(" ")`
	openAll     = `document.querySelectorAll("details").forEach(d => d.open = true)`
	fitsWidth   = `document.documentElement.scrollWidth <= innerWidth`
)

func save(t *testing.T, html string) (url string) {
	file := t.TempDir() + "/index.html"
	fixture.WriteFile(t, file, html)
	return "file://" + file
}

func TestThePageInChromium(t *testing.T) {
	const hostile = `</section><script>document.title="taken"</script><img src="x" onerror="document.title='taken'">`
	p, b := newSampleProject(t, "page"), newBrowser(t)
	t.Setenv("COSIGN_PASSWORD", fixture.KeyPassword)
	private, public := harness.CosignKeys(t, t.TempDir())
	signed := "--sign-key=" + private
	sample := func() string { return save(t, harness.Output(t, p.command("status", "-o", "html", "--key", public))) }

	p.release(t, "*", signed)
	harness.Output(t, p.command("rebuild", "--versions=1.1.1", "--reason=Fixes a CVE in Go.", signed))
	if fixture.Updating() {
		b.screen(960, 900, "light")
		b.open(sample() + "#1.0.0")
		picture, err := base64.StdEncoding.DecodeString(b.call("Page.captureScreenshot", object{})["data"].(string))
		fixture.Must(t, err)
		fixture.WriteFile(t, harness.Checkout()+"/docs/page.png", string(picture))
	}
	harness.Output(t, p.command("withdraw", "1.1.0", "--reason", hostile, signed))
	url := sample()

	t.Run("by keyboard", func(t *testing.T) {
		b.t = t
		b.open(url)
		b.await(shownBuilds, "1.2.0")
		b.press("Tab", 9)
		b.press("End", 35)
		b.await(shownBuilds, "1.0.0 1.1.1-1 1.2.0")
		b.await(markedNodes, "1.0.0 1.1.1-1 1.2.0")
		b.press("Tab", 9)
		b.press("Tab", 9)
		b.press("Enter", 13)
		b.await(`document.querySelector("section .build").open`, "true")

		b.value(openAll)
		expectAll(t, "the page", b.value("document.body.innerText"),
			"2 upgrades lead from 1.0.0 to 1.2.0", "1.30-1.33\t1.32-1.35", "replicas\t1\t2", "poddisruptionbudgets.policy", "v1.spec.modes",
			"Signed, and verified", "Fixes a CVE in Go.", "lobby-server:1.2.0", strings.TrimSpace(run(t, "crane", "digest", p.registry+"/sample:v1.2.0")),
			"agones-olm --config sample install --registry "+p.registry+" --version 1.2.0 --key cosign.pub")
	})

	t.Run("a withdrawn build, on a phone in the dark", func(t *testing.T) {
		b.t = t
		b.screen(320, 640, "dark")
		b.open(url + "#1.1.0")
		b.await(shownBuilds, "1.1.0 1.2.0")
		b.await(`document.querySelector("section:not([hidden]) .alert").innerText`, "Withdrawn. "+hostile)
		b.value(openAll)
		b.await(fitsWidth, "true")
		b.await(`getComputedStyle(document.body).backgroundColor`, "rgb(18, 22, 29)")
		b.await(`document.title + performance.getEntriesByType("resource").length`, "Sample: versions and upgrades0")
	})

	t.Run("500 versions", func(t *testing.T) {
		b.t = t
		var html strings.Builder
		fixture.Must(t, page.Write(&html, manyVersions(100, 5)))
		b.open(save(t, html.String()) + "#1.97.0")
		b.await(shownBuilds, "1.97.0 1.98.4 1.99.4")
		b.await(fitsWidth, "true")
		b.await(`document.querySelector('.node[data-version="1.97.0"] rect').getBoundingClientRect().right < innerWidth`, "true")
	})

	if len(b.complaints) > 0 {
		t.Errorf("the browser complains: %s", b.complaints)
	}
}

func manyVersions(minors, patches uint64) page.Catalog {
	c := page.Catalog{Title: "Many", Head: version.Version{Major: 1, Minor: minors - 1, Patch: patches - 1}}
	for i := range minors * patches {
		b := page.Build{Version: version.Version{Major: 1, Minor: i / patches, Patch: i % patches}}
		if b.Version != c.Head {
			b.Next = &page.Hop{
				To:      version.Version{Major: 1, Minor: min(b.Version.Minor+1, minors-1), Patch: patches - 1},
				Changes: diff.Document{Tables: []diff.Table{{Title: "Values", Header: []string{"What"}, Rows: [][]string{{fmt.Sprint("value", i)}}}}},
			}
		}
		c.Builds = append(c.Builds, b)
	}
	return c
}
