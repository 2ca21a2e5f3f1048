package check

const upgradePathRule = "upgrade-path-kept"

var catalogSuite = suite{
	name:  "catalog",
	about: "What `opm validate` checks in a file-based catalog, and what it misses.",
	rules: []rule{{
		name:   "catalog-load",
		about:  "Every file can be read, within the limits, as YAML or JSON blobs that have a `schema`.",
		remedy: "Correct the file. If it is not part of the catalog, list it in .indexignore, since opm reads every file.",
		gate:   true,
		probe:  on(func(c *catalog) []Finding { return c.unreadable }),
	}, {
		name: "opm-validate",
		about: "`opm validate` accepts the catalog: names are valid and unique, the default channel exists, entries and bundles " +
			"match, versions and images parse, and each channel has one head and no cycle.",
		remedy: "Correct the blob.",
		probe:  on(checkWithOPM),
	}, {
		name:   "catalog-fields",
		about:  "Warns of keys that are unknown or repeated, and of misspelt schemas. opm passes over them.",
		remedy: "Correct the spelling.",
		probe:  on(func(c *catalog) []Finding { return c.doubtful }),
	}, {
		name: "dangling-edge",
		about: "`replaces` names a bundle of the package. It is only a warning at a channel's oldest end, " +
			"where history may have been pruned, and for `skips`.",
		remedy: "Name a bundle that is in the catalog, or add that bundle.",
		probe:  on(forChannels(checkDanglingEdges)),
	}, {
		name:   "downward-edge",
		about:  "No entry replaces or skips a higher version, and no `skipRange` covers one.",
		remedy: "Point edges from the newer version to the older: OLM v0 follows this one as a downgrade.",
		probe:  on(forChannels(checkDownwardEdges)),
	}, {
		name:   "skips-replaces",
		about:  "No entry skips what it replaces: OLM v0 then never moves a cluster to the skipped one. A warning unless `stranded-v0` finds harm.",
		remedy: "Take the name out of skips, or replace an older entry.",
		probe:  on(forChannels(checkSkipsReplaces)),
	}, {
		name:   "stranded-v0",
		about:  "Under OLM v0, which follows `replaces` from the head and never moves to a skipped entry, every entry reaches the head.",
		remedy: "Name it in the skips of an entry that nothing skips, or cover it with that entry's skipRange.",
		probe:  on(forChannels(checkStrandedV0)),
	}, {
		name:   "stranded-v1",
		about:  "Under OLM v1, which takes the highest successor, every entry reaches the head. A warning where only a deprecation holds it back.",
		remedy: "Give it a higher successor that is not deprecated.",
		probe:  on(forChannels(checkStrandedV1)),
	}, {
		name: "entry-matches-bundle",
		about: "An `olm.bundle` agrees with its bundle on name, package, version, APIs, related images, `minKubeVersion` and install modes. " +
			"The bundle is one checked in the same run, or the CSV that the entry embeds.",
		remedy: "Render the entry from the bundle again.",
		probe:  on(checkEntries),
	}, {
		name:   upgradePathRule,
		about:  "With `--against`, every version of the earlier catalog that could reach its channel's head still can, under both OLMs.",
		remedy: "Keep the entry, or cover its version with the skipRange of one that stays.",
		probe:  on(checkUpgradePathsKept),
	}},
}
