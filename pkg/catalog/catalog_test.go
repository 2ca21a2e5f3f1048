package catalog_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func sample(t *testing.T) *config.Config {
	t.Helper()
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	return cfg
}

func parse(t *testing.T, text string) *version.Version {
	t.Helper()
	v, err := version.Parse(text)
	fixture.Must(t, err)
	return &v
}

func entriesOf(t *testing.T, cfg *config.Config, versions ...string) catalog.Entries {
	t.Helper()
	entries := catalog.Entries{}
	for _, text := range versions {
		v := *parse(t, text)
		b, err := bundle.New(bundle.Input{Config: cfg, Version: v, Analysis: &chart.Analysis{}, OperatorImage: "example.com/operator:" + text})
		fixture.Must(t, err)

		entries[v], err = catalog.NewEntry(cfg, b.CSV, "example.com/bundle:"+text)
		fixture.Must(t, err)
	}
	return entries
}

func write(t *testing.T, cfg *config.Config, entries catalog.Entries) (*catalog.Catalog, []byte) {
	t.Helper()
	c, err := catalog.New(cfg, entries)
	fixture.Must(t, err)
	text, err := c.YAML()
	fixture.Must(t, err)
	return c, text
}

// load reads a catalog as opm does.
func load(t *testing.T, text []byte) *declcfg.DeclarativeConfig {
	t.Helper()
	content, err := declcfg.LoadReader(bytes.NewReader(text))
	fixture.Must(t, err)
	return content
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestOPMReadsTheGraphThatWasLaidOut(t *testing.T) {
	cfg := sample(t)
	written, text := write(t, cfg, entriesOf(t, cfg, "1.1.0-1", "1.0.0", "1.1.0"))
	content := load(t, text)

	_, err := declcfg.ConvertToModel(*content)
	fixture.Must(t, err)
	expectEqual(t, "the graph", catalog.Graph(content), []graph.Package{written.Graph})

	var images []string
	for _, b := range content.Bundles {
		images = append(images, b.Image)
	}
	expectEqual(t, "bundles", images, []string{"example.com/bundle:1.0.0", "example.com/bundle:1.1.0", "example.com/bundle:1.1.0-1"})
}

func TestAnEntryTakesEitherForm(t *testing.T) {
	for hasObjects, lastProperty := range map[bool]string{false: "olm.csv.metadata", true: "olm.bundle.object"} {
		cfg := sample(t)
		cfg.Catalog.BundleObjects = hasObjects
		_, text := write(t, cfg, entriesOf(t, cfg, "1.0.0"))

		var properties []string
		for _, p := range load(t, text).Bundles[0].Properties {
			properties = append(properties, p.Type)
		}
		expectEqual(t, "properties", properties, []string{"olm.gvk", "olm.package", lastProperty})

		entries, err := catalog.ReadEntries(text, cfg.Package)
		fixture.Must(t, err)
		entry := entries[*parse(t, "1.0.0")]
		expectEqual(t, "HasObjects", entry.HasObjects(), hasObjects)
		expectEqual(t, "the bundle's image", entry.Image(), "example.com/bundle:1.0.0")
		expectEqual(t, "the operator's image", entry.RelatedImage(cfg.Package), "example.com/operator:1.0.0")
		expectEqual(t, "an image that it lacks", entry.RelatedImage("absent"), "")
	}
}

func TestAPublishedEntryIsCarriedOverByteForByte(t *testing.T) {
	cfg := sample(t)
	// Within an entry, this must not pass for the start of a document.
	cfg.CSV.Description = "Above the rule\n---\nBelow it\n"
	_, text := write(t, cfg, entriesOf(t, cfg, "1.0.0", "1.1.0-1"))
	// A later tool may have written what this one does not know.
	published := bytes.ReplaceAll(text, []byte("schema: olm.bundle\n"), []byte("schema: olm.bundle\nunknown:   kept\n"))

	read, err := catalog.ReadEntries(published, cfg.Package)
	fixture.Must(t, err)
	_, again := write(t, cfg, read)
	expectEqual(t, "from ReadEntries", string(again), string(published))

	documents := catalog.ByDigest(published)
	unparsed := catalog.Entries{}
	for v, entry := range read {
		unparsed[v] = documents[entry.Digest()]
	}
	_, again = write(t, cfg, unparsed)
	expectEqual(t, "from ByDigest", string(again), string(published))
}

func TestReadEntriesRefusesWhatItWouldNotWriteBack(t *testing.T) {
	cfg := sample(t)
	_, data := write(t, cfg, entriesOf(t, cfg, "1.0.0"))
	text := string(data)

	for name, c := range map[string]struct{ text, want string }{
		"no first separator": {strings.TrimPrefix(text, "---\n"), "does not stand between --- lines"},
		"cut short":          {strings.TrimSuffix(text, "\n"), "does not stand between --- lines"},
		"not YAML":           {text + "---\na: [\n", "is not as this tool writes it"},
		"no version":         {strings.ReplaceAll(text, "type: olm.package\n", "type: other\n"), "has no olm.package property"},
		"another package":    {strings.ReplaceAll(text, "package: sample-operator", "package: other"), "of the package other"},
		"another name":       {strings.ReplaceAll(text, "sample-operator.v1.0.0", "renamed"), "it holds renamed"},
	} {
		_, err := catalog.ReadEntries([]byte(c.text), cfg.Package)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestDeprecations(t *testing.T) {
	cfg := sample(t)
	entries := entriesOf(t, cfg, "1.0.0", "1.1.0")
	cfg.Catalog.Deprecations = []config.Deprecation{
		{Version: parse(t, "1.0.0"), Message: "Old."},
		{Channel: "stable-v1.0", Message: "Closed."},
		{Version: parse(t, "1.5.0"), Message: "Not here."},
		{Channel: "fast", Message: "Nor this."},
	}

	written, text := write(t, cfg, entries)
	expectEqual(t, "unmatched", written.Unmatched, []string{"sample-operator.v1.5.0", "fast"})

	var deprecated []string
	for _, channel := range catalog.Graph(load(t, text))[0].Channels {
		if channel.Deprecated {
			deprecated = append(deprecated, channel.Name)
		}
		for _, entry := range channel.Entries {
			if entry.Deprecated {
				deprecated = append(deprecated, entry.Label()+" in "+channel.Name)
			}
		}
	}
	expectEqual(t, "deprecated", deprecated, []string{"1.0.0 in stable", "stable-v1.0", "1.0.0 in stable-v1.0"})

	cfg.Catalog.Deprecations = cfg.Catalog.Deprecations[:1]
	later, err := catalog.Next(catalog.State{YAML: text, Entries: entries}, catalog.Update{Config: cfg, Kept: entries})
	fixture.Must(t, err)
	expectEqual(t, "revived", later.Revived, []string{"stable-v1.0"})
}

func TestADeprecationThatStrandsAVersionIsRefused(t *testing.T) {
	cfg := sample(t)
	cfg.Catalog.Deprecations = []config.Deprecation{{Version: parse(t, "1.1.0"), Message: "Faulty."}}

	_, err := catalog.New(cfg, entriesOf(t, cfg, "1.0.0", "1.1.0", "1.2.0"))

	const want = "under OLM v1, in channel stable, 1.0.0 is stranded, because 1.1.0 is deprecated"
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestGraphOfAnotherCatalog(t *testing.T) {
	content := load(t, []byte(`
{"schema": "olm.package", "name": "z"}
{"schema": "olm.package", "name": "a", "defaultChannel": "slow"}
{"schema": "olm.channel", "package": "a", "name": "slow", "entries": [{"name": "one"}]}
{"schema": "olm.channel", "package": "a", "name": "fast", "entries": [{"name": "two", "skips": ["one"]}]}
{"schema": "olm.bundle", "package": "a", "name": "one", "properties": [{"type": "olm.package", "value": {"version": "1.0.0"}}]}
{"schema": "olm.bundle", "package": "z", "name": "two", "properties": [{"type": "olm.package", "value": {"version": "2.0.0"}}]}
`))

	expectEqual(t, "packages", catalog.Graph(content), []graph.Package{
		{Name: "a", DefaultChannel: "slow", Channels: []graph.Channel{
			// Only the other package has a bundle of this name, so its version is unknown.
			{Name: "fast", Entries: []graph.Entry{{Name: "two", Skips: []string{"one"}}}},
			{Name: "slow", Entries: []graph.Entry{{Name: "one", Version: semver.MustParse("1.0.0")}}},
		}},
		{Name: "z"},
	})
}
