package config_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func load(t *testing.T, file, text string) (*config.Config, error) {
	t.Helper()
	project := filepath.Join(t.TempDir(), "mon projet é")
	fixture.WriteFile(t, filepath.Join(project, "config", file), text)
	return config.Load(project, "mine")
}

func asJSON(t *testing.T, c *config.Config, err error) string {
	t.Helper()
	fixture.Must(t, err)
	data, err := json.Marshal(c)
	fixture.Must(t, err)
	return string(data)
}

func TestFormsThatPeopleWrite(t *testing.T) {
	const plain = "extends: sample\nregistry: quay.io/me\ncatalog:\n  acceptGaps: [\"1.60\"]\n  rebuilds: [1.2.0-1]\n  bundleObjects: true\n"
	c, err := load(t, "mine.yaml", plain)
	want := asJSON(t, c, err)
	if got := fmt.Sprint(c.Catalog.AcceptGaps, c.Catalog.Rebuilds, c.Package); got != "[1.60] [1.2.0-1]sample-operator" {
		t.Fatalf("read %s", got)
	}
	for _, form := range [][2]string{
		{"mine.yml", plain},
		{"mine.yaml", "\uFEFF# mine\r\n---\r\n" + strings.ReplaceAll(plain, "\n", " # note\r\n") + "---\r\n"},
		{"mine.yaml", strings.NewReplacer(`"1.60"`, "1.60", "1.2.0-1", "'v1.2.0-1'", "true", `"true"`).Replace(plain)},
		{"mine.yaml", strings.Replace(plain, `"1.60"`, "v1.60", 1) + "formatVersion: '1'\n"},
		{"mine.yaml", strings.Replace(plain, "quay.io/me", "https://quay.io/me/", 1)},
		{"mine.json", "{\n\t\"extends\": \"sample\", \"registry\": \"quay.io\\/me\",\n\t\"catalog\": {\"acceptGaps\": [1.60], \"rebuilds\": [\"1.2.0-1\"], \"bundleObjects\": true}}"},
	} {
		c, err := load(t, form[0], form[1])
		if asJSON(t, c, err) != want {
			t.Errorf("%s reads differently:\n%s", form[0], form[1])
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const base = "extends: sample\n"
	for text, want := range map[string]string{
		base + "catalog:\n  rebuild: []\n":               `line 3: unknown key "catalog.rebuild"; the nearest is "catalog.rebuilds"`,
		base + "profiles:\n- name: a\n  Valeus: {}\n":    `line 4: unknown key "profiles[0].Valeus"; the nearest is "profiles[0].values"`,
		base + "catalog: {rebuilds: 1.2.0-1}\n":          "line 2: catalog.rebuilds must be a list",
		base + "catalog: {rebuilds: [1.2]}\n":            `line 2: catalog.rebuilds[0]: "1.2" is not a version`,
		base + "catalog: {rebuilds: [1.2.0]}\n":          "write 1.2.0-1",
		base + "catalog: {bundleObjects: maybe}\n":       "must be true or false",
		base + "catalog: {deprecations: [{message: x}]}": "needs either a version or a channel",
		base + "waivers: [{file: '[a'}]\n":               `waivers[0].file: "[a" is not a valid pattern`,
		base + "waivers: [{object: metrics}]\n":          `waivers[0].object: "metrics" must be KIND/NAME`,
		base + "waivers: [{rule: rbac-narrow}]\n":        "waivers[0].reason is missing",
		base + "package: ../../x\n":                      `package: "../../x" must be`,
		base + "registry: quay.io/Me\n":                  "lower-case namespace",
		base + "registry: me:hunter2@quay.io/me\n":       "credentials do not belong",
		base + "operator: {memoryLimit: lots}\n":         "operator.memoryLimit",
		base + "adapt: {overlay: gone.tpl}\n":            "gone.tpl: no such file",
		base + "adapt: {edits: [{find: '('}]}\n":         "adapt.edits[0].find",
		base + "crds: {values: {a: .inf}}\n":             "line 2: crds.values.a: .inf has no form in JSON",
		base + "package: a\npackage: b\n":                `"package" already defined`,
		base + "---\npackage: b\n":                       "second document",
		"extends: other\n":                               "built-in configs are agones and sample",
		"formatVersion: 2\nnewKey: 1\n":                  "upgrade agones-olm",
		"package: a\n":                                   "formatVersion is missing",
		"- a\n":                                          "the config must be a mapping",
		"# nothing\n":                                    "the file is empty",
	} {
		if _, err := load(t, "mine.yaml", text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "mine.yaml") {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestErrorsNameThePlaceOfAKey(t *testing.T) {
	const base = "extends: sample\n# two\n"
	whole := func(without string) string {
		return "formatVersion: 1\n" + strings.Replace("package: a\napi:\n  kind: A\n  group: a.io\n", without, "", 1)
	}
	for text, want := range map[string]string{
		whole("  group: a.io\n"): `line 3: api.group is missing: add "group" under api`,
		whole("  kind: A\n"):     `line 3: api.kind is missing: add "kind" under api`,
		whole("a.io"):            "line 5: api.group is empty",
		whole(""):                `chart.name is missing: add "name" under chart (Chart name`,

		base + "waivers:\n- {rule: a, reason: b}\n- {rule: a}\n": `line 5: waivers[1].reason is missing: add "reason" under waivers[1]`,
		base + "api:\n  fields:\n  - path: a\n":                  "line 5: api.fields[0].type is missing",
		base + "images: {mirrors: [{source: a.io}]}":             "line 3: images.mirrors[0].mirror is missing",
		base + "images: {replace: [{repository: a}]}":            "line 3: images.replace[0].with is missing",
		base + "adapt: {certificates: [{name: a, variable: b}]}": "line 3: adapt.certificates[0].template is missing",
		base + "adapt: {certificates: [{name: a, template: b}]}": "line 3: adapt.certificates[0].variable is missing",
		base + "catalog: {deprecations: [{channel: a}]}":         "line 3: catalog.deprecations[0].message is missing",
		base + "api:\n  kind: A\n  group: local\n":               `line 5: api.group: "local" must be a domain name`,
		base + "adapt:\n  overlay: gone.tpl\n":                   "line 4: adapt.overlay: open ",
		base + "operator:\n  memoryLimit: 1 GB\n":                `line 4: operator.memoryLimit: "1 GB" is not an amount such as 512Mi`,
	} {
		_, err := load(t, "mine.yaml", text)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, `""`) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

// Each of these is small, and would take the decoder minutes or gigabytes.
func TestAbsurdConfigsGetAShortError(t *testing.T) {
	var manyKeys strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&manyKeys, "k%d: 1, ", i)
	}
	for want, text := range map[string]string{
		"line 2: adapt.defaults.a has more than the limit of 5000 keys": "adapt: {defaults: {a: {" + manyKeys.String() + "}}}",
		`line 2: "k" already defined at line 2`:                         "adapt: {defaults: {a: [{" + strings.Repeat("k: 1, ", 500) + "}]}}",
		"there may be more":                                             "waivers: [&w {nope: 1}" + strings.Repeat(", *w", 5000) + "]",
	} {
		_, err := load(t, "mine.yaml", "extends: sample\n"+text)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || len(got) > 5000 {
			t.Errorf("want %q, got %d bytes: %.200s", want, len(got), got)
		}
	}
}

// As text, a "no" is true to a template, and would arm the hook that deletes every Fleet.
func TestValuesAreReadAsHelmReadsThem(t *testing.T) {
	const values = `{hook: no, a: [On, "no", !!str y, ~], day: 2026-01-02, ports: {7000: a, true: b}, size: 1.50, mode: 0644}`
	c, err := load(t, "mine.yaml", "extends: sample\napi: {example: &v "+values+"}\nprofiles: [{values: {<<: *v}}]")
	fixture.Must(t, err)

	want, err := yaml.YAMLToJSON([]byte(values))
	fixture.Must(t, err)
	delete(c.API.Example, "replicas")
	for _, read := range []config.Values{c.API.Example, c.Profiles[0].Values} {
		got, err := json.Marshal(read)
		if err != nil || string(got) != string(want) {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}

// Replacing the tree whole would arm the hook that deletes every Fleet.
func TestExtendingKeepsTheSafeDefaults(t *testing.T) {
	c, err := load(t, "mine.yaml", "extends: agones\nadapt: {defaults: {agones: {ping: {install: false}}}}")
	fixture.Must(t, err)
	if got := fmt.Sprint(c.Adapt.Defaults["agones"]); got != "map[crds:map[cleanupOnDelete:false] ping:map[install:false]]" {
		t.Errorf("defaults: %s", got)
	}
}

func TestInitWritesWhatIsBuiltIn(t *testing.T) {
	project := t.TempDir()
	builtIn, err := config.Load(project, "agones")
	want := asJSON(t, builtIn, err)
	_, err = config.Init(project, "agones", false)
	fixture.Must(t, err)
	if written, err := config.Load(project, "agones"); asJSON(t, written, err) != want {
		t.Error("the written config differs from the built-in one")
	}
	fixture.WriteFile(t, project+"/config/agones/overlay.tpl", "mine")
	if _, err := config.Init(project, "agones", false); err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("a second init gives %v", err)
	}
	edited, err := config.Load(project, "agones")
	fixture.Must(t, err)
	if got := string(edited.Adapt.Overlay.Data); got != "mine" {
		t.Errorf("the overlay is %.20q", got)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(fixture.ReadFile(f, "../../config/sample.yaml"))
	f.Add("extends: sample\ncatalog: &c {<<: [{rebuilds: [1.2.0-1]}], deprecations: [{version: 1.0.0, message: x}]}")
	f.Add("extends: sample\nadapt: {defaults: &d {a: [{b: 1}], 2: ~}, edits: [{find: a}]}\nprofiles: [{values: *d}]\nimages: {mirrors: [{source: a.io}]}")
	f.Add(`{"extends": "sample", "csv": {"links": [{"url": "https://a:b@c.io"}]}, "install": {"openShift": [{"runAsUser": "1"}]}}`)

	file := filepath.Join(f.TempDir(), "mine.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		fixture.WriteFile(t, file, text)
		c, err := config.Load("", file)
		if err != nil {
			return
		}
		if c.Package == "" || strings.ContainsAny(c.Package+c.Chart.Name, "/.") {
			t.Errorf("accepted the names %q and %q", c.Package, c.Chart.Name)
		}
		if _, err := json.Marshal(c); err != nil {
			t.Errorf("accepted values that a chart cannot take: %v", err)
		}
	})
}
