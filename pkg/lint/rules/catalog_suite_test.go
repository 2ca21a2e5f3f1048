package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

const (
	v100 = "widgets.v1.0.0"
	v110 = "widgets.v1.1.0"
	v120 = "widgets.v1.2.0"

	deprecations = "---\nschema: olm.deprecations\npackage: widgets\nentries:\n"
)

func TestEachCatalogCaseBreaksOnlyItsRule(t *testing.T) {
	linttest.RunCases(t, "catalog", linttest.OnCatalog, slices.Concat(catalogCases, upgradeCases, additionCases))
}

var catalogCases = []linttest.Case{{
	Rule: "catalog-load",
	Says: "has no schema",
	Line: "Hello",
	Edit: edit.File("README.md").Put("Hello\n"),
}, {
	Rule: "catalog-load",
	Says: "invalid character",
	Line: `"b" "c"`,
	Edit: edit.File("more.json").Put("{\"schema\": \"a\"}\n\n{\"schema\":\n \"b\" \"c\"\n}\n"),
}, {
	Rule: "catalog-load",
	Says: "skips must be a list",
	Line: "skips",
	Edit: edit.Entries(v100, v110+", skips: "+v100),
}, {
	Rule: "catalog-load",
	Says: "differ only in case",
	Line: "Name",
	Edit: edit.Catalog.Swap("name: widgets\n", "name: widgets\nName: gears\n"),
}, {
	Rule: "catalog-load",
	Says: "holds no package",
	Edit: edit.Catalog.Put(""),
}, {
	Rule: "opm-validate",
	Says: `default channel "fast"`,
	Line: "defaultChannel",
	Edit: edit.Catalog.Swap("defaultChannel: stable", "defaultChannel: fast"),
}, {
	Rule: "opm-validate",
	Says: "duplicate package",
	Line: "name: widgets",
	Edit: edit.File("z.yaml").Put("schema: olm.package\nname: widgets\n"),
}, {
	Rule: "opm-validate",
	Says: `unknown package "gears"`,
	Line: "package: gears",
	Edit: edit.Catalog.Append("---\nschema: olm.channel\npackage: gears\nname: a\n"),
}, {
	Rule: "opm-validate",
	Says: "duplicate channel",
	Line: "name: stable",
	Edit: edit.Catalog.Append("---\nschema: olm.channel\npackage: widgets\nname: stable\n"),
}, {
	Rule: "opm-validate",
	Says: "multiple channel heads in stable: " + v110 + ", " + v120,
	Line: "entries:",
	Edit: edit.Entries(v100, v110+", replaces: "+v100, v120+", skipRange: '<1.2.0'"),
}, {
	Rule: "opm-validate",
	Says: "has no head",
	Line: "entries:",
	Edit: edit.Entries(v100, v110+", replaces: "+v100, v120+", replaces: "+v110+", skips: ["+v120+"]"),
}, {
	Rule: "opm-validate",
	Says: "has no olm.bundle",
	Line: v100,
	Edit: edit.WithoutBundle(v100),
}, {
	Rule: "opm-validate",
	Says: "is in no channel",
	Line: v100,
	Edit: edit.Entries(v110, v120+", replaces: "+v110),
}, {
	Rule: "opm-validate",
	Says: "invalid skipRange",
	Line: "skipRange",
	Edit: edit.Entries(v100, v110+", replaces: "+v100+", skipRange: '>=v1'", v120+", replaces: "+v110),
}, {
	Rule: "opm-validate",
	Says: `cannot read the version "v1.0.0"`,
	Line: "v1.0.0}",
	Edit: edit.Catalog.Swap("version: 1.0.0", "version: v1.0.0"),
}, {
	Rule: "opm-validate",
	Says: "the bare 1.60 as the number 1.6",
	Line: "1.60",
	Edit: edit.Catalog.Swap("defaultChannel: stable", `defaultChannel: "1.60"`, "name: stable", "name: 1.60"),
}, {
	Rule: "opm-validate",
	Says: "duplicate version 1.1.0",
	Line: v110,
	Edit: edit.Catalog.Swap("version: 1.0.0", "version: 1.1.0"),
}, {
	Rule: "opm-validate",
	Says: "invalid image",
	Line: "https://",
	Edit: edit.Catalog.Swap("image: quay", "image: https://quay"),
}, {
	Rule: "opm-validate",
	Says: "cannot deprecate olm.channel",
	Line: "beta",
	Edit: edit.Catalog.Append(deprecations + "- {reference: {schema: olm.channel, name: beta}, message: Gone.}\n"),
}, {
	Rule: "opm-validate",
	Says: "duplicate deprecation entry",
	Line: "name: widgets",
	Edit: edit.Catalog.Append(
		deprecations + strings.Repeat("- {reference: {schema: olm.package}, message: Gone.}\n", 2),
	),
}, {
	Rule: "opm-validate",
	Says: "empty document",
	Line: "# A comment.",
	Edit: edit.Catalog.Swap("schema: olm.package", "# A comment.\n---\nschema: olm.package"),
}, {
	Rule:     "catalog-fields",
	Severity: finding.Warning,
	Says:     `the nearest is "skipRange"`,
	Line:     "skip_range",
	Edit:     edit.Catalog.Swap("replaces: "+v110, "replaces: "+v110+"\n  skip_range: <1.2.0"),
}, {
	Rule:     "catalog-fields",
	Severity: finding.Warning,
	Says:     `the nearest is "olm.deprecations"`,
	Line:     "schema",
	Edit:     edit.Catalog.Append("---\nschema: olm.deprecation\n"),
}, {
	Rule: "dangling-edge",
	Says: "replaces widgets.v1.1.5, which is not in the catalog",
	Line: "1.1.5",
	Edit: edit.Entries(v100, v110, v120+", replaces: widgets.v1.1.5, skips: ["+v100+", "+v110+"]"),
}, {
	Rule:     "dangling-edge",
	Severity: finding.Warning,
	Says:     "replaces " + v100,
	Line:     "replaces",
	Edit:     edit.All(edit.WithoutBundle(v100), edit.Entries(v110+", replaces: "+v100, v120+", replaces: "+v110)),
}, {
	Rule:     "dangling-edge",
	Severity: finding.Warning,
	Says:     "skips widgets.v1.0.1",
	Line:     "skips",
	Edit:     edit.Catalog.Swap("replaces: "+v100, "replaces: "+v100+"\n  skips: [widgets.v1.0.1]"),
}, {
	Rule: "downward-edge",
	Says: "covers " + v120,
	Line: "skipRange",
	Edit: edit.Entries(v100, v110+", replaces: "+v100+", skipRange: '>=1.0.0'", v120+", replaces: "+v110),
}, {
	Rule: "downward-edge",
	Says: v100 + " replaces " + v110,
	Line: "replaces",
	Edit: edit.Entries(v110, v100+", replaces: "+v110, v120+", replaces: "+v100+", skipRange: '<1.2.0'"),
}, {
	Rule:     "skips-replaces",
	Severity: finding.Warning,
	Says:     "both replaces and skips",
	Line:     "skips",
	Edit:     edit.Entries(v100, v110+", replaces: "+v100+", skips: ["+v100+"]", v120+", replaces: "+v110),
}, {
	Rule: "stranded-v0",
	Says: v100 + " is stranded in channel stable under OLM v0",
	Line: v100,
	Edit: edit.Entries(v100, v110+", skips: ["+v100+"]", v120+", skips: ["+v110+"]"),
}, {
	Rule:     "stranded-v1",
	Severity: finding.Warning,
	Says:     v100 + " is stranded in channel stable under OLM v1",
	Line:     v100,
	Edit: edit.Catalog.Append(
		deprecations + "- {reference: {schema: olm.bundle, name: " + v110 + "}, message: Broken.}\n",
	),
}, {
	Rule: "entry-matches-bundle",
	Says: `version is "1.2.1" here and "1.2.0" there`,
	Line: "1.2.1",
	Edit: edit.Catalog.Swap("version: 1.2.0", "version: 1.2.1"),
}, {
	Rule: "entry-matches-bundle",
	Says: "no olm.gvk property has example.com/v1 Widget",
	Line: "properties",
	Edit: edit.Catalog.Swap("kind: Widget", "kind: Gadget"),
}, {
	Rule: "entry-matches-bundle",
	Says: "relatedImages lacks",
	Line: "relatedImages",
	Edit: edit.Catalog.Swap("widget:v1.2.0", "widget:v1.1.0"),
}, {
	Rule: "entry-matches-bundle",
	Says: "minKubeVersion",
	Line: "value:",
	Edit: edit.Catalog.Swap("1.30.0", "1.29.0"),
}, {
	Rule: "entry-matches-bundle",
	Says: "the CSV that it embeds",
	Line: "1.0.0",
	Edit: edit.Embedding(
		`{"kind":"ClusterServiceVersion","metadata":{"name":"` + v100 + `"},"spec":{"version":"0.9.0"}}`,
	),
}, {
	Rule:     "entry-matches-bundle",
	Severity: finding.Warning,
	Says:     "has the version 1.0.5",
	Line:     "1.0.5",
	Edit:     edit.Catalog.Swap("version: 1.0.0", "version: 1.0.5"),
}, {
	Rule: "entry-requirements",
	Says: `the versionRange "<1.3" of gears`,
	Line: "gears",
	Edit: edit.Catalog.Swap("- type: olm.gvk", "- {type: olm.package.required, value: {packageName: gears, versionRange: <1.3}}\n- type: olm.gvk"),
}, {
	Rule: "entry-requirements",
	Says: "undeclared reference to 'property'",
	Line: "olm.constraint",
	Edit: edit.Catalog.Swap("- type: olm.gvk", "- {type: olm.constraint, value: {cel: {rule: size(property) > 0}}}\n- type: olm.gvk"),
}, {
	Rule:     "head-metadata",
	Severity: finding.Warning,
	Says:     v120 + " is the head of channel stable",
	Line:     "properties",
	Edit:     edit.Catalog.Swap("olm.csv.metadata", "example.notes"),
}, {
	Rule:     "versions-kept",
	Severity: finding.Warning,
	Says:     v100 + " is gone from channel stable",
	Line:     "entries:",
	Edit:     pruneOldest,
	On:       onSuccessor,
}, {
	Rule: "digests-kept",
	Says: v100 + " has the image",
	Line: "widgets@sha256:333",
	Edit: withDigests("3", "2"),
	On:   onPinnedSuccessor,
}, {
	Rule: "upgrade-path-kept",
	Says: v100 + " has lost its upgrade path",
	Line: "entries:",
	Edit: edit.All(edit.WithoutBundle(v100), edit.Entries(v110, v120+", replaces: "+v110)),
	On:   onSuccessor,
}, {
	Rule: "upgrade-path-kept",
	Says: v120 + " has lost",
	Line: "entries:",
	Edit: edit.All(edit.WithoutBundle(v120), edit.Entries(v100, v110+", replaces: "+v100)),
	On:   onSuccessor,
}, {
	Rule: "upgrade-path-kept",
	Says: "channel stable of widgets is gone",
	Line: "name: widgets",
	Edit: edit.Catalog.Swap("stable", "fast", "stable", "fast"),
	On:   onSuccessor,
}}
