package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// EndOf keeps what the edges need of a release.
func EndOf(r *rules.Release) *bundle.Summary { return r.Bundle.Summary(r.Dir, r.Archive, r.Analysis) }

// EndOfImages describes a version by what was pushed of it. The operator's files may be missing.
func EndOfImages(ctx context.Context, cfg *config.Config, v version.Version, bundleImage, operatorImage published.Image) (*bundle.Summary, error) {
	csv, err := bundle.ReadCSV(bundleImage.Files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", bundleImage.Reference, err)
	}

	// Today's profiles need not suit a chart from before. Without its objects, the rules go by the CSV alone.
	analysis, err := stage.Await(ctx, func() (*chart.Analysis, error) {
		return chart.Analyze(operator.Chart(operatorImage.Files, cfg), v, cfg)
	})
	if stage.IsFatal(err) {
		return nil, err
	}

	pushed := bundle.Bundle{CSV: csv, Files: bundleImage.Files}
	return pushed.Summary(bundleImage.Reference, operatorImage.Reference, analysis), nil
}

// pullEnd gives registry.ErrNotFound where a published version's bundle is gone.
func pullEnd(ctx context.Context, cfg *config.Config, before published.Snapshot, v version.Version) (*bundle.Summary, error) {
	entry := before.Catalog.Entries[v]

	bundleImage, err := before.Reader.Bundle(ctx, entry)
	if err != nil {
		return nil, err
	}
	operatorImage, err := before.Reader.Operator(ctx, entry)
	if err != nil && !errors.Is(err, registry.ErrNotFound) {
		return nil, err
	}
	return EndOfImages(ctx, cfg, v, bundleImage, operatorImage)
}
