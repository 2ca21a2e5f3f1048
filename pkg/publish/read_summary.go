package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Summary pulls a published build, for the check of its edges. It gives registry.ErrNotFound where the bundle is gone.
func (r Reader) Summary(ctx context.Context, cfg *config.Config, v version.Version, entry catalog.Entry) (*bundle.Summary, error) {
	bundleImage, err := r.Bundle(ctx, entry)
	if err != nil {
		return nil, err
	}
	operatorImage, err := r.Operator(ctx, entry)
	if err != nil && !errors.Is(err, registry.ErrNotFound) {
		return nil, err
	}
	return summarize(ctx, cfg, v, bundleImage, operatorImage)
}

// summarize describes a build by what was pushed of it. The operator's files may be missing.
func summarize(ctx context.Context, cfg *config.Config, v version.Version, bundleImage, operatorImage Pulled) (*bundle.Summary, error) {
	csv, err := bundle.ReadCSV(bundleImage.Files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", bundleImage.Reference, err)
	}

	// Where the operator is lost, the rules go by the CSV alone.
	var analysis *chart.Analysis
	if published := operator.Chart(operatorImage.Files, cfg); len(published) > 0 {
		analysis, err = stage.Await(ctx, func() (*chart.Analysis, error) { return chart.AnalyzePublished(published, v, cfg) })
		if err != nil {
			return nil, fmt.Errorf("the upgrades from and to %s cannot be checked, since its published chart does not render: %w.\n"+
				"If a profile does not suit that version, give the profile a range of versions", v, err)
		}
	}

	pushed := bundle.Bundle{CSV: csv, Files: bundleImage.Files}
	return pushed.Summary(bundleImage.Reference, operatorImage.Reference, analysis), nil
}
