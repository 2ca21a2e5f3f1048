package fbc_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const rendered = `# Our catalog.
---
schema: olm.package
name: widgets
defaultChannel: stable
---
# What most clusters follow.
schema: olm.channel
package: widgets
name: stable
note: ours
entries:
  - name: widgets.v1.0.0 # the first
# The end of the channel.
---
schema: olm.bundle
package: widgets
name: widgets.v1.0.0
image: example.com/widgets:1.0.0
properties:
  - {type: olm.package, value: {packageName: widgets, version: 1.0.0}}
remark: |
  The last line of this text
  # looks like a comment.
---
{schema: example.com/notes,   package: widgets,   text: "Odd   spacing."}
`

const template = `schema: olm.template.basic
entries:
  # The package.
  - schema: olm.package
    name: widgets
    defaultChannel: stable

  - schema: olm.channel
    package: widgets
    name: stable
    entries:
      - name: widgets.v1.0.0

  - {schema: olm.bundle,   image: "example.com/widgets:1.0.0"}
# The end.
`

const jsonTemplate = `{
  "schema": "olm.template.basic",
  "entries": [
    {"schema": "olm.package", "name": "widgets", "defaultChannel": "stable"},
    {
      "schema": "olm.channel",
      "package": "widgets",
      "name": "stable",
      "entries": [
        {
          "name": "widgets.v1.0.0"
        }
      ]
    },
    {"schema": "olm.bundle", "image": "example.com/widgets:1.0.0"}
  ]
}
`

// added returns the files once a bundle has joined its channels.
func added(t *testing.T, files fileset.Set, b fixture.Bundle) (fileset.Set, error) {
	t.Helper()
	c := fbc.InFolder(files, func(images []string) (bundles []fileset.Set, _ error) {
		for _, image := range images {
			bundles = append(bundles, fixture.Bundle{Version: image[strings.LastIndex(image, ":")+1:]}.Files())
		}
		return bundles, nil
	})
	r, err := fbc.Render(b.Files())
	fixture.Must(t, err)
	err = c.Edit(r.Package, func(p *fbc.Package) error { return p.Add(r, "example.com/"+r.Package+":"+b.Version, r.Channels, false) })
	return c.Files(), err
}

func mustAdd(t *testing.T, files fileset.Set, b fixture.Bundle) fileset.Set {
	t.Helper()
	after, err := added(t, files, b)
	fixture.Must(t, err)
	return after
}

func load(t *testing.T, text string) *declcfg.DeclarativeConfig {
	t.Helper()
	content, err := declcfg.LoadReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	fixture.Must(t, err)
	_, err = declcfg.ConvertToModel(*content)
	fixture.Must(t, err)
	return content
}

func TestAddKeepsEveryLineOfACatalog(t *testing.T) {
	plain := strings.TrimPrefix(rendered, "# Our catalog.\n")
	for name, text := range map[string]string{
		"as typed":       plain,
		"with a heading": rendered,
		"with CRLF":      strings.ReplaceAll(plain, "\n", "\r\n"),
		"with a BOM":     "\ufeff" + plain,
		"with no ---":    strings.TrimPrefix(plain, "---\n"),
		"with an end":    strings.Replace(plain, "like a comment.\n", "like a comment.\n...\n", 1),
	} {
		t.Run(name, func(t *testing.T) {
			next := fixture.Bundle{Version: "1.1.0", Channels: "stable,fast"}
			files := mustAdd(t, fileset.Set{"index.yaml": []byte(text), "README.md": []byte("widgets: [\n")}, next)
			after := string(files["index.yaml"])
			fixture.OnlyGains(t, text, after)
			if crlf := strings.Count(after, "\r\n"); crlf > 0 && crlf != strings.Count(after, "\n") {
				t.Errorf("the line ends are mixed:\n%q", after)
			}

			content := load(t, strings.TrimPrefix(after, "# Our catalog.\n"))
			want := []declcfg.ChannelEntry{{Name: "widgets.v1.0.0"}, {Name: "widgets.v1.1.0", Replaces: "widgets.v1.0.0"}}
			if diff := cmp.Diff(want, content.Channels[0].Entries); diff != "" || len(content.Channels) != 2 {
				t.Errorf("%s\n%s", diff, after)
			}
			if changes := mustAdd(t, files, next).Changes(files); len(changes) > 0 {
				t.Errorf("the same bundle again changes %v", changes)
			}
		})
	}
}

func TestAddKeepsJSONAsOPMWritesIt(t *testing.T) {
	var before, want bytes.Buffer
	fixture.Must(t, declcfg.WriteJSON(*load(t, string(mustAdd(t, fileset.Set{}, fixture.Bundle{Version: "1.0.0"})["widgets/catalog.yaml"])), &before))

	after := string(mustAdd(t, fileset.Set{"index.json": before.Bytes()}, fixture.Bundle{Version: "1.1.0"})["index.json"])
	fixture.Must(t, declcfg.WriteJSON(*load(t, after), &want))
	// Reading a property sorts its keys.
	lines := func(text string) []string { return slices.Sorted(strings.Lines(strings.ReplaceAll(text, ",\n", "\n"))) }
	if diff := cmp.Diff(lines(want.String()), lines(after)); diff != "" || !strings.Contains(after, `"replaces": "widgets.v1.0.0"`) {
		t.Errorf("%s\n%s", diff, after)
	}
}

func TestAddToATemplate(t *testing.T) {
	for name, c := range map[string]struct{ before, want string }{
		"basic.yaml": {template, strings.NewReplacer(
			"v1.0.0\n", "v1.0.0\n      - name: widgets.v1.1.0\n        replaces: widgets.v1.0.0\n",
			"# The end", "  - image: example.com/widgets:1.1.0\n    schema: olm.bundle\n# The end",
		).Replace(template)},
		"basic.json": {jsonTemplate, strings.NewReplacer(
			"v1.0.0\"\n        }", "v1.0.0\"\n        },\n        {\n          \"name\": \"widgets.v1.1.0\",\n          \"replaces\": \"widgets.v1.0.0\"\n        }",
			":1.0.0\"}", ":1.0.0\"},\n    {\"image\":\"example.com/widgets:1.1.0\",\"schema\":\"olm.bundle\"}",
		).Replace(jsonTemplate)},
	} {
		t.Run(name, func(t *testing.T) {
			after := mustAdd(t, fileset.Set{name: []byte(c.before)}, fixture.Bundle{Version: "1.1.0"})
			if diff := cmp.Diff(fileset.Set{name: []byte(c.want)}, after); diff != "" {
				t.Error(diff)
			}

			after = mustAdd(t, after, fixture.Bundle{Package: "gadgets", Version: "2.0.0"})
			if text := string(after[name]); len(after) != 1 || strings.Count(text, "gadgets") != 4 {
				t.Errorf("with a second package, %v:\n%s", after.Names(), text)
			}
		})
	}
}

func TestTemplateAndItsRenderedCatalogChangeTogether(t *testing.T) {
	before := fileset.Set{"basic.yaml": []byte(template), "catalog/index.yaml": []byte(rendered), ".indexignore": []byte("basic.yaml\n")}
	after := mustAdd(t, before, fixture.Bundle{Version: "1.1.0"})
	if diff := cmp.Diff([]string{"basic.yaml", "catalog/index.yaml"}, after.Changes(before)); diff != "" {
		t.Error(diff)
	}
}

func TestCatalogThatCannotBeChangedIsNamed(t *testing.T) {
	var wide []byte
	for _, c := range "\ufeff" + rendered {
		wide = append(wide, byte(c), byte(c>>8))
	}
	for want, files := range map[string]fileset.Set{
		"a.yaml, in the document that starts at line 2": {"a.yaml": []byte("a: b\n---\nname: [widgets\n")},
		"a.yaml is in UTF-16":                           {"a.yaml": wide},
		"any of the templates a.yaml, b.yaml":           {"a.yaml": []byte(template), "b.yaml": []byte(template)},
		"a.yaml is a semver template":                   {"a.yaml": []byte("Schema: olm.semver\n"), "b.yaml": []byte(rendered)},
		"CR alone":                                      {"a.yaml": []byte(strings.ReplaceAll(rendered, "\n", "\r"))},
		"a.json is not valid JSON":                      {"a.json": []byte(strings.Replace(jsonTemplate, "}\n  ]", "},\n  ]", 1))},
		"a line of its own":                             {"a.yaml": []byte("{schema: olm.template.basic, entries: [{schema: olm.package}]}")},
		"and not its olm.package blob":                  {"a.yaml": []byte(strings.Replace(rendered, "schema: olm.package", "schema: other", 1))},
		"opm would refuse":                              {"a.yaml": []byte(strings.Replace(rendered, "defaultChannel: stable", "defaultChannel: none", 1))},
	} {
		if _, err := added(t, files, fixture.Bundle{Version: "1.1.0"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWithdrawalTakesItsDeprecationAlong(t *testing.T) {
	const deprecation = "---\nentries:\n- message: Old.\n  reference:\n    name: widgets.v1.0.0\n    schema: olm.bundle\npackage: widgets\nschema: olm.deprecations\n"
	files := mustAdd(t, mustAdd(t, fileset.Set{}, fixture.Bundle{Version: "1.0.0", Channels: "stable,old"}), fixture.Bundle{Version: "1.1.0"})
	const file = "configs/widgets/catalog.yaml"
	c := fbc.InImage(fileset.Set{file: append(files["widgets/catalog.yaml"], deprecation...)})

	fixture.Must(t, c.Edit("widgets", func(p *fbc.Package) error { return p.Withdraw("widgets.v1.0.0", "Faulty.") }))
	if content := load(t, string(c.Files()[file])); len(content.Bundles) != 1 || len(content.Channels) != 1 || len(content.Deprecations) != 0 {
		t.Errorf("withdrawn:\n%s", c.Files()[file])
	}

	fixture.Must(t, c.Edit("widgets", func(p *fbc.Package) error { return p.Restore("widgets.v1.0.0") }))
	if content := load(t, string(c.Files()[file])); len(content.Bundles) != 2 || len(content.Channels) != 2 || len(content.Deprecations) != 1 || len(c.Files()) != 1 {
		t.Errorf("restored, in %v:\n%s", c.Files().Names(), c.Files()[file])
	}
}
