// Package bundle holds the rules that operator-sdk bundle validate runs by default. Other suites repeat the exported ones.
package bundle

import "github.com/agones-operator/agones-olm/pkg/lint/rule"

// Suite lists the rules.
var Suite = rule.Suite{
	Name:  "bundle",
	About: "What `operator-sdk bundle validate` checks by default.",
	Rules: []rule.Rule{{
		Name:   "bundle-load",
		About:  "A flat `manifests/` with exactly one CSV, and annotations in `metadata/`, can be read.",
		Remedy: loadRemedy,
		Gate:   true,
		Blocks: true,
		Check:  rule.Always(CheckLoad),
	}, {
		Name:   "bundle-format",
		About:  "The annotations give `registry+v1`, both folders, the package and the channels. Dependencies are complete.",
		Remedy: "Correct the file in metadata/.",
		Check:  rule.Always(CheckFormat),
	}, {
		Name:   "bundle-objects",
		About:  "Other manifests are of kinds that OLM installs, with valid metadata and no namespace.",
		Remedy: "Correct the object's metadata.",
		Check:  rule.On(CheckObjects),
	}, {
		Name:   "bundle-csv",
		About:  "The CSV has a valid name, install modes, `minKubeVersion` and required fields, and examples only of its own APIs.",
		Remedy: "Correct that field of the CSV.",
		Check:  rule.On(checkCSV),
	}, {
		Name:   "bundle-crds",
		About:  "The API server accepts each CRD, schemas aside.",
		Remedy: rule.CRDRemedy,
		Blocks: true,
		Check:  rule.On(CheckCRDs),
	}, {
		Name: "bundle-contents",
		About: "Owned and shipped CRDs match, no ServiceAccount repeats the CSV's, related images parse, a release has its " +
			"prescribed name, and `manifests/` packs into 1 MiB.",
		Remedy: "Make the CSV and the other manifests agree.",
		Check:  rule.On(checkContents),
	}},
}
