package rules

import (
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// catalogSuite lists the rules.
var catalogSuite = Suite{
	Name:  "catalog",
	About: "What `opm validate` checks, and what it misses.",
	Rules: []Rule{{
		Name:   "catalog-load",
		About:  "Every file can be read as blobs with a `schema`.",
		Remedy: "Correct the file. If it is not part of the catalog, list it in .indexignore, since opm reads every file.",
		Gate:   true,
		Impact: finding.BlocksInstall,
		Check:  Always(checkCatalogLoad),
	}, {
		Name: "opm-validate",
		About: "Names are valid and unique, the default channel exists, entries and bundles match, versions and images parse, and " +
			"each channel has one head and no cycle.",
		Remedy: "Correct the blob.",
		Impact: finding.BlocksInstall,
		Check:  On(checkWithOPM),
	}, {
		Name:   "catalog-fields",
		About:  "Warns of unknown or repeated keys, and misspelt schemas.",
		Remedy: "Correct the spelling.",
		Check:  On(checkFields),
	}, {
		Name:   "dangling-edge",
		About:  "`replaces` names a bundle of the package. A warning at a channel's oldest end, and for `skips`.",
		Remedy: "Name a bundle that is in the catalog, or add that bundle.",
		Check:  onEachChannel(checkDanglingEdges),
	}, {
		Name:   "downward-edge",
		About:  "No `replaces`, `skips` or `skipRange` covers a higher version.",
		Remedy: "Point edges from the newer version to the older: OLM v0 follows this one as a downgrade.",
		Check:  onEachChannel(checkDownwardEdges),
	}, {
		Name:   "skips-replaces",
		About:  "Warns of an entry that skips what it replaces: OLM v0 never moves to that one.",
		Remedy: "Take the name out of skips, or replace an older entry.",
		Check:  onEachChannel(checkSkipsReplaces),
	}, {
		Name:   "stranded-v0",
		About:  "Every entry reaches the head under OLM v0, which follows `replaces` and avoids skipped entries.",
		Remedy: "Name it in the skips of an entry that nothing skips, or cover it with that entry's skipRange.",
		Impact: finding.BlocksUpgrade,
		Check:  onEachChannel(checkStrandedV0),
	}, {
		Name:   "stranded-v1",
		About:  "Every entry reaches the head under OLM v1, which takes the highest successor. A warning if only deprecation prevents it.",
		Remedy: "Give it a higher successor that is not deprecated.",
		Impact: finding.BlocksUpgrade,
		Check:  onEachChannel(checkStrandedV1),
	}, {
		Name: "entry-matches-bundle",
		About: "Name, package, version, APIs, related images, `minKubeVersion` and install modes match the bundle in the same run, " +
			"or the embedded CSV.",
		Remedy: "Render the entry from the bundle again.",
		Check:  On(checkEntries),
	}, {
		Name:   "entry-requirements",
		About:  "OLM can read each required package, API and `olm.constraint` of an entry.",
		Remedy: RequirementRemedy,
		Impact: finding.BlocksInstall,
		Check:  onEachPackage(checkCatalogRequirements),
	}, {
		Name:   "head-metadata",
		About:  "Warns of a channel's head that has nothing for a console to show.",
		Remedy: "Render the entry with opm, which gives it olm.csv.metadata.",
		Check:  onEachChannel(checkHeadMetadata),
	}, {
		Name:   "edge-accepted",
		About:  "Between two bundles that are at hand, no upgrade drops a stored version or changes an immutable field.",
		Remedy: "Keep it as it was, or ship a new CRD beside the old.",
		Impact: finding.BlocksUpgrade,
		Check:  On(checkEdgesAccepted),
	}, {
		Name:   "edge-safe",
		About:  "Warns of such an upgrade that drops an install mode, or has CRD changes that OLM v0 or v1 may refuse.",
		Remedy: "Make the change in a new version of the API, or tell users what to do first.",
		Check:  On(checkEdgesSafe),
	}, {
		Name:   VersionsKeptRule,
		About:  "With `--against`, warns of each version that a channel has lost.",
		Remedy: "Keep the entry, and deprecate or skip it.",
		Check:  On(checkVersionsKept),
	}, {
		Name:   DigestsKeptRule,
		About:  "With `--against`, a published bundle's name still stands for the same digests.",
		Remedy: "Put the published image back, and release the change under a new name: clusters that have this one would never get it.",
		Check:  On(checkDigestsKept),
	}, {
		Name:   UpgradePathRule,
		About:  "With `--against`, every version that could reach its channel's head still can, under both OLMs.",
		Remedy: "Keep the entry, or cover its version with the skipRange of one that stays.",
		Impact: finding.BlocksUpgrade,
		Check:  On(checkUpgradePathsKept),
	}, {
		Name:   AdditionRule,
		About:  "With `--against` and only bundles, `add` would strand no cluster, and the catalog has the name and the version for nothing else.",
		Remedy: "Change the CSV's replaces, skips or olm.skipRange.",
		Impact: finding.BlocksUpgrade,
		Check:  On(checkAddition),
	}},
}

func checkCatalogLoad(c *load.Catalog) []finding.Finding { return c.Unreadable }

func checkFields(c *load.Catalog) []finding.Finding { return c.Doubtful }
