package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// taggedCharts names charts that only git holds: upstream published them differently, or not at all.
type taggedCharts struct {
	URL string `json:"url"`
	// Path is the chart's folder in the repository.
	Path string `json:"path"`
	// Commits maps the version to package a chart as to its commit.
	Commits map[string]string `json:"commits"`
}

// download makes dir a Helm repository of the charts.
func (c taggedCharts) download(ctx context.Context, dir, scratch string) error {
	entries, err := c.packageAll(ctx, dir, scratch)
	if err != nil {
		return err
	}
	return writeIndex(dir, entries)
}

func (c taggedCharts) packageAll(ctx context.Context, dir, scratch string) ([]indexEntry, error) {
	var entries []indexEntry
	for _, version := range slices.Sorted(maps.Keys(c.Commits)) {
		source := gitRepository{URL: c.URL, Commit: c.Commits[version], Paths: map[string]string{version: c.Path}}
		clone, err := source.checkOut(ctx, scratch)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", version, err)
		}

		entry, err := packageChart(filepath.Join(clone, c.Path), version, dir)
		if err != nil {
			return nil, fmt.Errorf("packaging %s: %w", version, err)
		}
		entry.Created, err = git(ctx, clone, "log", "-1", "--format=%cI")
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// packageChart does as upstream's "helm package --version", which leaves appVersion and the image tag as committed.
func packageChart(source, version, dir string) (indexEntry, error) {
	chart, err := loader.LoadDir(source)
	if err != nil {
		return indexEntry{}, err
	}
	chart.Metadata.Version = version

	file, err := chartutil.Save(chart, dir)
	if err != nil {
		return indexEntry{}, err
	}
	archive, err := os.ReadFile(file)
	if err != nil {
		return indexEntry{}, err
	}

	return indexEntry{
		Name:       chart.Name(),
		Version:    version,
		AppVersion: chart.AppVersion(),
		Digest:     digestOf(archive),
		URLs:       []string{filepath.Base(file)},
	}, nil
}
