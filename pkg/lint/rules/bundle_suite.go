package rules

import "github.com/agones-operator/agones-olm/pkg/lint/finding"

// bundleSuite lists the rules.
var bundleSuite = Suite{
	Name:  "bundle",
	About: "What `operator-sdk bundle validate` checks by default.",
	Rules: []Rule{{
		Name:   "bundle-load",
		About:  "A flat `manifests/` with exactly one CSV, and annotations in `metadata/`, can be read.",
		Remedy: loadRemedy,
		Gate:   true,
		Impact: finding.BlocksInstall,
		Check:  Always(checkLoad),
	}, {
		Name:   "bundle-format",
		About:  "The annotations give `registry+v1`, both folders, the package and the channels. Dependencies are complete.",
		Remedy: "Correct the file in metadata/.",
		Impact: finding.BlocksInstall,
		Check:  Always(checkFormat),
	}, {
		Name:   "bundle-objects",
		About:  "Other manifests are of kinds that OLM installs, with valid metadata and no namespace.",
		Remedy: "Correct the object's metadata.",
		Impact: finding.BlocksInstall,
		Check:  On(checkBundleObjects),
	}, {
		Name:   "bundle-csv",
		About:  "The CSV has a valid name, install modes, `minKubeVersion` and required fields, and examples only of its own APIs.",
		Remedy: "Correct that field of the CSV.",
		Impact: finding.BlocksInstall,
		Check:  On(checkCSV),
	}, {
		Name:   "bundle-crds",
		About:  "The API server accepts each CRD, schemas aside.",
		Remedy: CRDRemedy,
		Impact: finding.BlocksInstall,
		Check:  On(checkBundleCRDs),
	}, {
		Name: "bundle-contents",
		About: "Owned and shipped CRDs match, no ServiceAccount repeats the CSV's, related images parse, a release has its " +
			"prescribed name, and `manifests/` packs into 1 MiB.",
		Remedy: "Make the CSV and the other manifests agree.",
		Impact: finding.BlocksInstall,
		Check:  On(checkContents),
	}},
}
