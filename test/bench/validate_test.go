//go:build real

package bench

import (
	"bytes"
	"fmt"
	"os/exec"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestValidate(t *testing.T) {
	table := &results{}

	bundle := harness.Publish(t, "1.60.0").Dir + "/bundles/agones-operator/1.60.0"
	ours, theirs := besideValidate(t, bundle, func() sample {
		sum := measure(t, "", exec.Command("operator-sdk", "bundle", "validate", bundle, "--select-optional", "suite=operatorframework"))
		for _, test := range harness.ScorecardTests {
			sum.seconds += measure(t, `"pass"`, harness.Scorecard(bundle, test)).seconds
		}
		return sum
	})
	table.add("`validate` of the 1.60.0 bundle | %.2f s | operator-sdk and scorecard, %.1f s | %.1f times faster",
		ours, theirs, theirs/ours)

	for _, c := range []struct{ name, dir string }{
		{"the public catalogs", harness.Shared("public-catalogs")},
		{"2,500 entries, by `replaces`", longChannel(t, func(*declcfg.ChannelEntry, int) {})},
		{"the same with `skipRange`", longChannel(t, func(e *declcfg.ChannelEntry, i int) { e.SkipRange = fmt.Sprintf(">=0.0.0 <1.%d.0", i) })},
		{"the same with `skips`", longChannel(t, func(e *declcfg.ChannelEntry, i int) { e.Skips = []string{fmt.Sprintf("long.v1.%d.0-rc", i)} })},
	} {
		ours, theirs := besideValidate(t, c.dir, func() sample { return measure(t, "", exec.Command("opm", "validate", c.dir)) })
		table.add("Of %s | %.2f s | `opm validate`, %.2f s | %.1f times faster", c.name, ours, theirs, theirs/ours)
	}
	t.Log(table)
}

// besideValidate gives the median seconds of "validate" and of another tool, which take turns.
func besideValidate(t *testing.T, target string, other func() sample) (ours, theirs float64) {
	var ourRuns, theirRuns []sample
	for range 5 {
		ourRuns = append(ourRuns, measure(t, " 0 errors", exec.Command(harness.Binary(), "validate", target)))
		theirRuns = append(theirRuns, other())
	}
	return summarize(ourRuns).seconds, summarize(theirRuns).seconds
}

// longChannel writes a catalog in which each entry replaces the one before, and has whatever else edges gives it.
func longChannel(t *testing.T, edges func(e *declcfg.ChannelEntry, minor int)) string {
	const pkg = "long"
	channel := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: "stable"}
	content := declcfg.DeclarativeConfig{Packages: []declcfg.Package{{Schema: declcfg.SchemaPackage, Name: pkg, DefaultChannel: channel.Name}}}

	previous := ""
	for minor := range 2500 {
		version := fmt.Sprintf("1.%d.0", minor)
		entry := declcfg.ChannelEntry{Name: pkg + ".v" + version, Replaces: previous}
		edges(&entry, minor)
		previous = entry.Name

		channel.Entries = append(channel.Entries, entry)
		content.Bundles = append(content.Bundles, declcfg.Bundle{
			Schema: declcfg.SchemaBundle, Package: pkg, Name: entry.Name, Image: "registry.example.com/long:v" + version,
			Properties: []property.Property{property.MustBuildPackage(pkg, version)},
		})
	}
	content.Channels = []declcfg.Channel{channel}

	var text bytes.Buffer
	fixture.Must(t, declcfg.WriteYAML(content, &text))
	dir := t.TempDir()
	fixture.WriteFile(t, dir+"/long/catalog.yaml", text.String())
	return dir
}
