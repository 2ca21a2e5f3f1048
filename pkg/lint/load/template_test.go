package load_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

const basicTemplate = `schema: olm.template.basic
entries:
- {schema: olm.package, name: widgets, defaultChannel: stable}
- schema: olm.channel
  package: widgets
  name: stable
  entries:
  - name: widgets.v1.1.0
  - name: widgets.v1.2.0
    replaces: widgets.v1.1.0
- {schema: olm.bundle, image: "example.com/widgets:1.1.0"}
- {schema: olm.bundle, image: "example.com/widgets:1.2.0"}
`

const semverTemplate = `Schema: olm.semver
GenerateMajorChannels: true
Candidate:
  Bundles:
  - Image: example.com/widgets:1.1.0
  - Image: example.com/widgets:1.2.0
Stable:
  Bundles:
  - Image: example.com/widgets:1.1.0
`

// servingVersions has the fixture's bundle in each of these versions, as example.com/widgets:VERSION.
func servingVersions(t *testing.T, versions ...string) load.Pull {
	images := map[string]v1.Image{}
	for _, version := range versions {
		files := fileset.Set{}
		linttest.Version(version)(t, files)
		images["example.com/widgets:"+version] = imageOf(t, nil, files.Sub(version))
	}
	return func(reference string) (v1.Image, error) {
		if images[reference] == nil {
			return nil, fmt.Errorf("there is no %s", reference)
		}
		return images[reference], nil
	}
}

func checkTemplate(t *testing.T, text string) lint.Report {
	t.Helper()
	linttest.OnDisk(t, fileset.Set{"t.yaml": []byte(text)})
	return linttest.CheckTargets(t, linttest.Checker(t), servingVersions(t, "1.1.0", "1.2.0"), "t.yaml")
}

func TestSoundTemplatesPass(t *testing.T) {
	for _, text := range []string{basicTemplate, semverTemplate} {
		forms := []string{text, "---\n" + text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), edit.AsJSON(text)}
		for _, form := range forms {
			report := checkTemplate(t, form)
			linttest.Passes(t, report)
			if report.Verdict().Upgrades != lint.Yes {
				t.Errorf("got %+v for:\n%s", report.Verdict(), form)
			}
		}
	}
}

func TestATemplatesFaultsAreAtItsLines(t *testing.T) {
	for _, c := range []struct{ template, old, changed, want string }{
		{basicTemplate, "replaces: widgets.v1.1.0", "replaces: widgets.v1.0.9", "t.yaml:7: error: multiple channel heads"},
		{basicTemplate, "  - name: widgets.v1.1.0\n", "", `t.yaml:10: error: bundle "widgets.v1.1.0" is in no channel`},
		{basicTemplate, "olm.bundle,", "olm.bundle, package: widgets,", "t.yaml:11: error: opm refuses a template's bundle that has a package"},
		{basicTemplate, "image:", "imago:", "t.yaml:11: error: this bundle names no image"},
		{basicTemplate, "  package", "\tpackage", "line 5 is indented with a tab"},
		{basicTemplate, "entries:\n- {", "blobs:\n- {", "t.yaml: error: the catalog holds no package"},
		{semverTemplate, "Stable", "Stabel", `unknown field "Stabel"`},
	} {
		linttest.Refuses(t, checkTemplate(t, strings.Replace(c.template, c.old, c.changed, 1)), c.want)
	}
}

func TestATemplateNeedsItsBundles(t *testing.T) {
	linttest.OnDisk(t, fileset.Set{"t.yaml": []byte(basicTemplate), "other.yaml": []byte("schema: olm.template.substitutes\n")})

	for file, want := range map[string]string{
		"t.yaml":     "t.yaml:12: a template cannot be checked without its bundles: there is no example.com/widgets:1.2.0",
		"other.yaml": "render it with opm first",
	} {
		if _, err := load.FindTargets(file, servingVersions(t, "1.1.0")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestAnAdditionIsComparedWithThePublishedImage(t *testing.T) {
	catalog := linttest.Catalog(t, edit.Catalog.Rewrite(func(text string) string {
		return regexp.MustCompile(`(?m)^image: .*:v?([\d.]+)$`).ReplaceAllString(text, "image: example.com/widgets:$1")
	}))
	bundles := fileset.Set{}
	linttest.Version("1.3.0", edit.CRD.Swap("Namespaced", "Cluster"))(t, bundles)
	linttest.OnDisk(t, bundles)

	check := func(pull load.Pull) lint.Report {
		return linttest.CheckTargets(t, linttest.CheckerWith(t, lint.Options{Against: linttest.Earlier(catalog), Pull: pull}), nil, "1.3.0")
	}
	linttest.Refuses(t, check(servingVersions(t, "1.2.0")), "the upgrade from widgets.v1.2.0 to widgets.v1.3.0 fails, because the scope")

	if report := check(servingVersions(t)); report.Failed(false) || report.Verdict().Upgrades != lint.Unknown {
		t.Errorf("without the image, got:\n%s", linttest.Written(t, report, "text"))
	}
}
