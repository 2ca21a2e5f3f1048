package main

import (
	"fmt"
	"os"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/reconciler"
)

// watch is an entry of watches.yaml. Keys that only the stock runtime needs are ignored.
type watch struct {
	Group          string            `json:"group"`
	Version        string            `json:"version"`
	Kind           string            `json:"kind"`
	Chart          string            `json:"chart"`
	OverrideValues map[string]string `json:"overrideValues"`
}

func readWatch(file string) (reconciler.Settings, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return reconciler.Settings{}, err
	}
	var watches []watch
	if err := yaml.Unmarshal(text, &watches); err != nil {
		return reconciler.Settings{}, fmt.Errorf("%s: %w", file, err)
	}
	if len(watches) != 1 {
		return reconciler.Settings{}, fmt.Errorf("%s has %d entries, and must have one", file, len(watches))
	}
	w := watches[0]

	chart, err := loader.LoadDir(w.Chart)
	if err != nil {
		return reconciler.Settings{}, fmt.Errorf("loading the chart %s: %w", w.Chart, err)
	}
	overrides := map[string]any{}
	for path, value := range w.OverrideValues {
		if err := strvals.ParseIntoString(path+"="+value, overrides); err != nil {
			return reconciler.Settings{}, fmt.Errorf("%s: overrideValues: %w", file, err)
		}
	}

	kind := schema.GroupVersionKind{Group: w.Group, Version: w.Version, Kind: w.Kind}
	return reconciler.Settings{Kind: kind, Chart: chart.Name(), ChartDir: w.Chart, Overrides: overrides}, nil
}
