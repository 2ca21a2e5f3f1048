// Package catalog holds the rules about file-based catalogs and their upgrade graphs.
package catalog

import (
	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rule"
)

// Suite lists the rules.
var Suite = rule.Suite{
	Name:  "catalog",
	About: "What `opm validate` checks in a file-based catalog, and what it misses.",
	Rules: []rule.Rule{{
		Name:   "catalog-load",
		About:  "Every file can be read, within the limits, as YAML or JSON blobs that have a `schema`.",
		Remedy: "Correct the file. If it is not part of the catalog, list it in .indexignore, since opm reads every file.",
		Gate:   true,
		Check:  rule.Always(checkLoad),
	}, {
		Name: "opm-validate",
		About: "`opm validate` accepts the catalog: names are valid and unique, the default channel exists, entries and bundles " +
			"match, versions and images parse, and each channel has one head and no cycle.",
		Remedy: "Correct the blob.",
		Check:  rule.On(checkWithOPM),
	}, {
		Name:   "catalog-fields",
		About:  "Warns of keys that are unknown or repeated, and of misspelt schemas. opm passes over them.",
		Remedy: "Correct the spelling.",
		Check:  rule.On(checkFields),
	}, {
		Name: "dangling-edge",
		About: "`replaces` names a bundle of the package. It is only a warning at a channel's oldest end, " +
			"where history may have been pruned, and for `skips`.",
		Remedy: "Name a bundle that is in the catalog, or add that bundle.",
		Check:  onEachChannel(checkDanglingEdges),
	}, {
		Name:   "downward-edge",
		About:  "No entry replaces or skips a higher version, and no `skipRange` covers one.",
		Remedy: "Point edges from the newer version to the older: OLM v0 follows this one as a downgrade.",
		Check:  onEachChannel(checkDownwardEdges),
	}, {
		Name:   "skips-replaces",
		About:  "No entry skips what it replaces: OLM v0 then never moves a cluster to the skipped one. A warning unless `stranded-v0` finds harm.",
		Remedy: "Take the name out of skips, or replace an older entry.",
		Check:  onEachChannel(checkSkipsReplaces),
	}, {
		Name:   "stranded-v0",
		About:  "Under OLM v0, which follows `replaces` from the head and never moves to a skipped entry, every entry reaches the head.",
		Remedy: "Name it in the skips of an entry that nothing skips, or cover it with that entry's skipRange.",
		Check:  onEachChannel(checkStrandedV0),
	}, {
		Name:   "stranded-v1",
		About:  "Under OLM v1, which takes the highest successor, every entry reaches the head. A warning where only a deprecation holds it back.",
		Remedy: "Give it a higher successor that is not deprecated.",
		Check:  onEachChannel(checkStrandedV1),
	}, {
		Name: "entry-matches-bundle",
		About: "An `olm.bundle` agrees with its bundle on name, package, version, APIs, related images, `minKubeVersion` and install modes. " +
			"The bundle is one checked in the same run, or the CSV that the entry embeds.",
		Remedy: "Render the entry from the bundle again.",
		Check:  rule.On(checkEntries),
	}, {
		Name:   UpgradePathRule,
		About:  "With `--against`, every version of the earlier catalog that could reach its channel's head still can, under both OLMs.",
		Remedy: "Keep the entry, or cover its version with the skipRange of one that stays.",
		Check:  rule.On(checkUpgradePathsKept),
	}},
}

func checkLoad(c *load.Catalog) []finding.Finding { return c.Unreadable }

func checkFields(c *load.Catalog) []finding.Finding { return c.Doubtful }
