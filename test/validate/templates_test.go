//go:build real

package validate

import (
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const basicTemplate = `schema: olm.template.basic
entries:
- {schema: olm.package, name: widgets, defaultChannel: stable}
- schema: olm.channel
  package: widgets
  name: stable
  entries: [{name: widgets.v1.1.0}, {name: widgets.v1.2.0, replaces: widgets.v1.1.0}]
- {schema: olm.bundle, image: "HOST/widgets:1.1.0"}
- {schema: olm.bundle, image: "HOST/widgets:1.2.0"}
`

const semverTemplate = `Schema: olm.semver
GenerateMajorChannels: true
GenerateMinorChannels: true
Candidate:
  Bundles: [{Image: "HOST/widgets:1.1.0"}, {Image: "HOST/widgets:1.1.1"}, {Image: "HOST/widgets:1.2.0"}]
Stable:
  Bundles: [{Image: "HOST/widgets:1.1.1"}]
`

func TestTemplatesGetOPMsVerdictAndGraph(t *testing.T) {
	host := serveBundles(t, "1.1.0", "1.1.1", "1.2.0")
	home := t.TempDir()
	t.Chdir(home)
	// opm pulls nothing without a policy on signatures.
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home+"/.config")
	fixture.WriteFile(t, ".config/containers/policy.json",
		`{"default": [{"type": "reject"}], "transports": {"docker": {"`+host+`": [{"type": "insecureAcceptAnything"}]}}}`)

	for _, c := range []struct {
		template, old, changed string
		valid                  bool
	}{
		{basicTemplate, "", "", true},
		{basicTemplate, "olm.bundle,", "olm.bundle, name: widgets.v1.1.0,", true},
		{basicTemplate, "olm.bundle,", "olm.bundle, package: widgets,", false},
		{basicTemplate, ", replaces: widgets.v1.1.0", "", false},
		{basicTemplate, "widgets:1.1.0", "widgets:1.1.1", false},
		{basicTemplate, "", "# A comment.\n---\n", false},
		{semverTemplate, "", "", true},
		{semverTemplate, "", "# A comment.\n---\n", false},
		{semverTemplate, "Stable", "Stabel", false},
	} {
		text := strings.ReplaceAll(strings.Replace(c.template, c.old, c.changed, 1), "HOST", host)
		fixture.WriteFile(t, "template.yaml", text)

		rendered, complaint, accepted := peer(t, "opm", "alpha", "render-template", "--use-http", "template.yaml")
		fixture.WriteFile(t, "rendered/catalog.json", string(rendered))
		if accepted {
			_, complaint, accepted = peer(t, "opm", "validate", "rendered")
		}

		report := linttest.CheckTargets(t, checker(t, "catalog"), pull, "template.yaml")
		if accepted != c.valid || report.Blocked() == accepted {
			t.Errorf("opm says %q, and we find %v, in:\n%s", complaint, report.Findings, text)
		} else if accepted {
			if diff := cmp.Diff(graphsOf(t, "rendered"), graphsOf(t, "template.yaml")); diff != "" {
				t.Errorf("-opm +ours:\n%s", diff)
			}
		}
	}
}

func pull(reference string) (v1.Image, error) { return crane.Pull(reference) }

// serveBundles returns the host of a registry that has these versions of widgets.
func serveBundles(t *testing.T, versions ...string) string {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	host := strings.TrimPrefix(server.URL, "http://")

	for _, version := range versions {
		files := fileset.Set{}
		linttest.Version(version)(t, files)
		image, err := crane.Image(files.Sub(version))
		fixture.Must(t, err)
		image, err = mutate.Config(image, v1.Config{Labels: map[string]string{load.PackageKey: "widgets"}})
		fixture.Must(t, err)
		fixture.Must(t, crane.Push(image, host+"/widgets:"+version))
	}
	return host
}

func graphsOf(t *testing.T, path string) []graph.Package {
	t.Helper()
	targets, err := load.FindTargets(path, pull)
	fixture.Must(t, err)
	packages, err := lint.Graphs(targets)
	fixture.Must(t, err)
	return packages
}
