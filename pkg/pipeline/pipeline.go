// Package pipeline orders the stages of a release, in parallel across versions.
//
// It is the front of the packages under pkg/internal/release, where each stage has its own.
package pipeline

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Project is a project folder with its config, and all that it may use of the outside world.
type Project release.Project

type (
	// Options holds the flags of every stage.
	Options = release.Options
	// Progress hears of long work, from several goroutines at once.
	Progress = stage.Progress
	// Source is everything that one build is generated from, and the bundle that it gives.
	Source = source.Source

	// Summary is what a run did or, in a dry run, would do. Its JSON is the output of "-o json".
	Summary = release.Summary
	// Published is one build's images.
	Published = release.Published
	// Announcement is a build to tell people about.
	Announcement = release.Announcement
	// Drift is a published build that would come out differently today.
	Drift = release.Drift
	// CatalogImage is the catalog that "latest" points to.
	CatalogImage = release.CatalogImage
	// Failure is a version that a stage refused or, with no version, a stage that failed as a whole.
	Failure = release.Failure
)

// NoBase is the CatalogBase of a catalog that holds only files.
const NoBase = pack.NoBase

func (p *Project) inner() *release.Project { return (*release.Project)(p) }

// Each of the five commands returns a Summary even when it fails, with the error as the last of its failures.
// A version that one stage refuses does not stop the others.

// Vendor fetches and verifies the chart versions that the project lacks.
func (p *Project) Vendor(ctx context.Context, options Options) *Summary {
	return p.inner().Vendor(ctx, options)
}

// Generate writes the bundles and the catalog.
func (p *Project) Generate(ctx context.Context, options Options) *Summary {
	return p.inner().Generate(ctx, options)
}

// Build writes every image to the OCI layout dist/.
func (p *Project) Build(ctx context.Context, options Options) *Summary {
	return p.inner().Build(ctx, options)
}

// Push validates and builds what the registry lacks, and publishes it.
func (p *Project) Push(ctx context.Context, options Options) *Summary {
	return p.inner().Push(ctx, options)
}

// Release is vendor, generate and validate, then push or, with no registry, build.
func (p *Project) Release(ctx context.Context, options Options) *Summary {
	return p.inner().Release(ctx, options)
}

// Checker returns the chosen rules, less those that the config waives.
func (p *Project) Checker(selection []string, against []load.Target) (*lint.Checker, error) {
	return p.inner().Checker(selection, against)
}

// Validate checks the project's bundles and catalog as they are on disk, and each bundle against what its chart renders.
func (p *Project) Validate(ctx context.Context, checker *lint.Checker) (lint.Report, error) {
	return p.inner().Validate(ctx, checker)
}

// CatalogDir is the folder of the project's catalog, relative to the project.
func (p *Project) CatalogDir() string { return p.inner().Paths().Catalog() }

// Versions returns the builds that the project's vendored charts and config give, oldest first.
// Those too old to bundle are among them.
func (p *Project) Versions() ([]version.Version, error) { return p.inner().Versions() }

// Source generates one build in memory. Its bundle names the operator by tag, in the config's registry.
func (p *Project) Source(v version.Version) (*Source, error) {
	return p.inner().Source(context.Background(), v)
}

// Diff compares two vendored versions, as they would be generated today.
func (p *Project) Diff(from, to version.Version) (diff.Report, error) {
	return p.inner().Diff(context.Background(), from, to)
}

// Offer returns the versions to install or export from: those of the named registry, or else the project's.
// Only if the project lacks the wanted version does it turn to the config's registry, and it says so.
func (p *Project) Offer(ctx context.Context, host string, wanted *version.Version) (*install.Available, error) {
	return p.inner().Offer(ctx, host, wanted)
}

// KustomizeSchema returns one version's OpenAPI file for Kustomize.
func (p *Project) KustomizeSchema(ctx context.Context, host string, wanted *version.Version) ([]byte, error) {
	return p.inner().KustomizeSchema(ctx, host, wanted)
}

// Community returns the files to add to a community repository, named from its root, once they pass the community suite.
// If checkout is not empty, they build on what that folder has, and are written there.
func (p *Project) Community(ctx context.Context, host string, wanted *version.Version, s export.Submission, checkout string) (fileset.Set, error) {
	return p.inner().Community(ctx, host, wanted, s, checkout)
}
