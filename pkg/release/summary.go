package release

import (
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Summary is what a run did or, in a dry run, would do. Its JSON is the output of "-o json".
type Summary struct {
	DryRun bool `json:"dryRun"`
	// Charts counts every vendored version; Vendored lists those that this run fetched.
	Charts   int               `json:"charts"`
	Vendored []version.Version `json:"vendored"`
	// Pending holds a version that was asked for by name, and whose chart is not out yet.
	Pending []version.Version `json:"pending"`
	// NotBundled are too old for today's Kubernetes.
	NotBundled []version.Version `json:"notBundled"`
	// Bundles counts the project's bundles. Changed lists the paths that were rewritten or, under --check, that drifted.
	Bundles int      `json:"bundles"`
	Changed []string `json:"changed"`

	// Published are the builds that this run added to the catalog, and Kept counts those that were in it.
	Published []Published `json:"published"`
	Kept      int         `json:"kept"`
	// Rebuilt are those of Published that nobody asked for.
	Rebuilt []Rebuilt `json:"rebuilt"`
	// Announce are the builds in the catalog that are new to the registry or to the project folder.
	Announce []Announcement  `json:"announce"`
	Waiting  []graph.Waiting `json:"waiting"`
	Drifted  []Drift         `json:"drifted"`
	// Differences says, for each of Drifted, what would differ.
	Differences []Difference  `json:"differences"`
	Catalog     *CatalogImage `json:"catalog"`
	// CatalogChanges has a sentence for each change of the catalog that is no new build, such as a deprecation.
	CatalogChanges []string `json:"catalogChanges"`
	// Layout is the folder that the images were written to, when there was no registry.
	Layout string `json:"layout,omitempty"`

	// Tests has a result for each build and each upgrade that --test has run.
	Tests  []trial.Result `json:"tests"`
	Failed []Failure      `json:"failed"`
	// Warnings ask for a change, and Notes only inform. Neither fails a run.
	Warnings []string `json:"warnings"`
	Notes    []string `json:"notes"`
	// Report holds the findings of validation.
	Report lint.Report `json:"-"`
}

// Published is one build's images. They are named by digest, except in a dry run.
type Published struct {
	Version       version.Version `json:"version"`
	OperatorImage string          `json:"operatorImage"`
	BundleImage   string          `json:"bundleImage"`
	// Adopted says that another run had pushed the same images.
	Adopted bool `json:"adopted"`
}

// Rebuilt is a rebuild that the run has added by itself.
type Rebuilt struct {
	Version  version.Version `json:"version"`
	Replaces version.Version `json:"replaces"`
	// After is the new build from which clusters would have reached the older operator.
	// It is nil where another run had taken the tags of Replaces.
	After *version.Version `json:"after"`
}

// Announcement is a build to tell people about.
type Announcement struct {
	Version version.Version `json:"version"`
	// Previous is the vendored version to compare it with, if there is one.
	Previous *version.Version `json:"previous"`
	// OperatorImage is by digest.
	OperatorImage string `json:"operatorImage"`
}

// Drift is a published build that would come out differently today.
type Drift struct {
	Version version.Version `json:"version"`
	// Rebuild is what to list under catalog.rebuilds to ship the difference.
	Rebuild version.Version `json:"rebuild"`
}

// Difference names the parts of a published build that would come out differently today, such as "CSV" or "chart".
type Difference struct {
	Version version.Version `json:"version"`
	Parts   []string        `json:"parts"`
}

// CatalogImage is the catalog that "latest" points to.
type CatalogImage struct {
	Image string `json:"image"`
	// Permanent is the reference that never moves. It and Digest are empty in a dry run that would push.
	Permanent string `json:"permanent"`
	Digest    string `json:"digest"`
	// Head is left out where the report is about a whole catalog.
	Head    version.Version `json:"head,omitzero"`
	Updated bool            `json:"updated"`
	// SignedBy is the fingerprint of the key that it was published with, or empty.
	SignedBy string `json:"signedBy"`
}

// Failure is a version that a stage refused or, with no version, a stage that failed as a whole.
type Failure struct {
	Stage   string           `json:"stage"`
	Version *version.Version `json:"version"`
	Error   string           `json:"error"`
}

// Aborted is the summary of a run that could not begin.
func Aborted(stageName string, dryRun bool, err error) *Summary {
	return result{}.summary(stageName, dryRun, err)
}

func failure(stageName string, v version.Version, err error) Failure {
	return Failure{Stage: stageName, Version: &v, Error: err.Error()}
}
