package diff

import (
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Published makes a side from the files of a published bundle, and the chart in its operator.
func Published(cfg *config.Config, v version.Version, bundleFiles, chartFiles fileset.Set) (Side, error) {
	found, err := bundle.Read(bundleFiles)
	if err != nil {
		return Side{}, err
	}
	analysis, err := chart.AnalyzePublished(chartFiles, v, cfg)
	if err != nil {
		return Side{}, fmt.Errorf("its published chart does not render: %w", err)
	}
	side := Side{Input: bundle.Input{Config: cfg, Version: v, Analysis: analysis}, Bundle: found, tags: tagsIn(chartFiles)}
	if analysis.Defaults != nil {
		return side, nil
	}

	// The analysis of a first-generation operator has no values.
	parts, err := charttree.Parts(chartFiles)
	if err != nil {
		return Side{}, err
	}
	analysis.Defaults, err = charttree.Defaults(chartFiles, parts)
	return side, err
}

// tagsIn maps each pinned image back to the chart's name for it. A first-generation operator's stay digests.
func tagsIn(chartFiles fileset.Set) map[string]string {
	settings, err := render.ReadSettings(chartFiles)
	if err != nil {
		return nil
	}
	tags := map[string]string{}
	for tagged, pinned := range settings.Images.Pins {
		tags[pinned] = tagged
	}
	return tags
}
