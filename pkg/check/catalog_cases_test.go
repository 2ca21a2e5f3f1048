package check

import (
	"encoding/base64"
	"strings"
)

const (
	v100, v110, v120 = "widgets.v1.0.0", "widgets.v1.1.0", "widgets.v1.2.0"
	deprecations     = "---\nschema: olm.deprecations\npackage: widgets\nentries:\n"
)

// entries replaces the channel's entries. Each is the inside of a flow mapping, after "name: ".
func entries(list ...string) edit {
	return rewrite(catalogPath, func(text string) string {
		before, rest, _ := strings.Cut(text, "entries:\n")
		_, after, _ := strings.Cut(rest, "---\n")
		return before + "entries:\n- {name: " + strings.Join(list, "}\n- {name: ") + "}\n---\n" + after
	})
}

func withoutBundle(name string) edit {
	return swap(catalogPath, "schema: olm.bundle\npackage: widgets\nname: "+name, "schema: example.withdrawn")
}

func embedding(csv string) edit {
	return swap(catalogPath, "- type: olm.package", "- {type: olm.bundle.object, value: {data: "+base64.StdEncoding.EncodeToString([]byte(csv))+"}}\n- type: olm.package")
}

// compared has a case checked against the unchanged fixture.
var compared = put(ignoreFile, "")

var catalogCases = []ruleCase{
	{"catalog-load", Error, "has no schema", "Hello", put("README.md", "Hello\n")},
	{"catalog-load", Error, "invalid character", `"b" "c"`, put("more.json", "{\"schema\": \"a\"}\n\n{\"schema\":\n \"b\" \"c\"\n}\n")},
	{"catalog-load", Error, "skips must be a list", "skips", entries(v100, v110+", skips: "+v100)},
	{"catalog-load", Error, "differ only in case", "Name", swap(catalogPath, "name: widgets\n", "name: widgets\nName: gears\n")},
	{"catalog-load", Error, "holds no package", "", put(catalogPath, "")},

	{"opm-validate", Error, `default channel "fast"`, "defaultChannel", swap(catalogPath, "defaultChannel: stable", "defaultChannel: fast")},
	{"opm-validate", Error, "duplicate package", "name: widgets", put("z.yaml", "schema: olm.package\nname: widgets\n")},
	{"opm-validate", Error, `unknown package "gears"`, "package: gears", add(catalogPath, "---\nschema: olm.channel\npackage: gears\nname: a\n")},
	{"opm-validate", Error, "duplicate channel", "name: stable", add(catalogPath, "---\nschema: olm.channel\npackage: widgets\nname: stable\n")},
	{"opm-validate", Error, "multiple channel heads in stable: " + v110 + ", " + v120, "entries:",
		entries(v100, v110+", replaces: "+v100, v120+", skipRange: '<1.2.0'")},
	{"opm-validate", Error, "has no head", "entries:", entries(v100, v110+", replaces: "+v100, v120+", replaces: "+v110+", skips: ["+v120+"]")},
	{"opm-validate", Error, "has no olm.bundle", v100, withoutBundle(v100)},
	{"opm-validate", Error, "is in no channel", v100, entries(v110, v120+", replaces: "+v110)},
	{"opm-validate", Error, "invalid skipRange", "skipRange", entries(v100, v110+", replaces: "+v100+", skipRange: '>=v1'", v120+", replaces: "+v110)},
	{"opm-validate", Error, `cannot read the version "v1.0.0"`, "v1.0.0}", swap(catalogPath, "version: 1.0.0", "version: v1.0.0")},
	{"opm-validate", Error, "the bare 1.60 as the number 1.6", "1.60", swap(catalogPath, "defaultChannel: stable", `defaultChannel: "1.60"`, "name: stable", "name: 1.60")},
	{"opm-validate", Error, "duplicate version 1.1.0", v110, swap(catalogPath, "version: 1.0.0", "version: 1.1.0")},
	{"opm-validate", Error, "invalid image", "https://", swap(catalogPath, "image: quay", "image: https://quay")},
	{"opm-validate", Error, "cannot deprecate olm.channel", "beta", add(catalogPath, deprecations+"- {reference: {schema: olm.channel, name: beta}, message: Gone.}\n")},
	{"opm-validate", Error, "duplicate deprecation entry", "name: widgets",
		add(catalogPath, deprecations+strings.Repeat("- {reference: {schema: olm.package}, message: Gone.}\n", 2))},
	{"opm-validate", Error, "empty document", "# A comment.", swap(catalogPath, "schema: olm.package", "# A comment.\n---\nschema: olm.package")},

	{"catalog-fields", Warning, `the nearest is "skipRange"`, "skip_range", swap(catalogPath, "replaces: "+v110, "replaces: "+v110+"\n  skip_range: <1.2.0")},
	{"catalog-fields", Warning, `the nearest is "olm.deprecations"`, "schema", add(catalogPath, "---\nschema: olm.deprecation\n")},
	{"dangling-edge", Error, "replaces widgets.v1.1.5, which is not in the catalog", "1.1.5",
		entries(v100, v110, v120+", replaces: widgets.v1.1.5, skips: ["+v100+", "+v110+"]")},
	{"dangling-edge", Warning, "replaces " + v100, "replaces", all(withoutBundle(v100), entries(v110+", replaces: "+v100, v120+", replaces: "+v110))},
	{"dangling-edge", Warning, "skips widgets.v1.0.1", "skips", swap(catalogPath, "replaces: "+v100, "replaces: "+v100+"\n  skips: [widgets.v1.0.1]")},
	{"downward-edge", Error, "covers " + v120, "skipRange", entries(v100, v110+", replaces: "+v100+", skipRange: '>=1.0.0'", v120+", replaces: "+v110)},
	{"downward-edge", Error, v100 + " replaces " + v110, "replaces", entries(v110, v100+", replaces: "+v110, v120+", replaces: "+v100+", skipRange: '<1.2.0'")},
	{"skips-replaces", Warning, "both replaces and skips", "skips", entries(v100, v110+", replaces: "+v100+", skips: ["+v100+"]", v120+", replaces: "+v110)},
	{"stranded-v0", Error, v100 + " is stranded in channel stable under OLM v0", v100, entries(v100, v110+", skips: ["+v100+"]", v120+", skips: ["+v110+"]")},
	{"stranded-v1", Warning, v100 + " is stranded in channel stable under OLM v1", v100,
		add(catalogPath, deprecations+"- {reference: {schema: olm.bundle, name: "+v110+"}, message: Broken.}\n")},
	{"entry-matches-bundle", Error, `version is "1.2.1" here and "1.2.0" there`, "1.2.1", swap(catalogPath, "version: 1.2.0", "version: 1.2.1")},
	{"entry-matches-bundle", Error, "no olm.gvk property has example.com/v1 Widget", "properties", swap(catalogPath, "kind: Widget", "kind: Gadget")},
	{"entry-matches-bundle", Error, "relatedImages lacks", "relatedImages", swap(catalogPath, "widget:v1.2.0", "widget:v1.1.0")},
	{"entry-matches-bundle", Error, "minKubeVersion", "value:", swap(catalogPath, "1.30.0", "1.29.0")},
	{"entry-matches-bundle", Error, "the CSV that it embeds", "1.0.0", embedding(`{"kind":"ClusterServiceVersion","metadata":{"name":"` + v100 + `"},"spec":{"version":"0.9.0"}}`)},
	{"entry-matches-bundle", Warning, "has the version 1.0.5", "1.0.5", swap(catalogPath, "version: 1.0.0", "version: 1.0.5")},
	{"upgrade-path-kept", Error, v100 + " has lost its upgrade path", "entries:", all(compared, withoutBundle(v100), entries(v110, v120+", replaces: "+v110))},
	{"upgrade-path-kept", Error, v120 + " has lost", "entries:", all(compared, withoutBundle(v120), entries(v100, v110+", replaces: "+v100))},
	{"upgrade-path-kept", Error, "channel stable of widgets is gone", "name: widgets", all(compared, swap(catalogPath, "stable", "fast", "stable", "fast"))},

	{"check_bundle_images_in_fbc", Error, "is not under quay.io/", "image:", swap(catalogPath, "quay.io/openshift-community-operators", "example.com")},
	{"check_olm_bundle_object_in_fbc", Error, "OpenShift 4.17", "olm.bundle.object", all(embedding(`{"kind":"Service"}`), move(catalogPath, "v4.17/widgets/catalog.yaml"))},
}
