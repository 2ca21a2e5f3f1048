package chart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// gatesOf returns the feature gates that a version's programs know.
func gatesOf(files fileset.Set, v version.Version, cfg *config.Config) ([]string, error) {
	var names []string
	file := cfg.Chart.FeatureGates.File
	if data, found := files[file]; found {
		root, err := yamldoc.ParseOne(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for pair := range slices.Chunk(root.Content, 2) {
			names = append(names, pair[0].Value)
		}
	}

	for _, gate := range cfg.Adapt.Gates {
		switch {
		case !gate.Versions.Spans(v):
		case gate.Unknown:
			names = slices.DeleteFunc(names, func(name string) bool { return name == gate.Name })
		case !slices.Contains(names, gate.Name):
			names = append(names, gate.Name)
		}
	}
	return names, nil
}

// withAllGates returns values with every feature gate turned on, if the chart lists its gates.
func withAllGates(values config.Values, files fileset.Set, v version.Version, cfg *config.Config) (config.Values, error) {
	gates := cfg.Chart.FeatureGates
	if _, found := files[gates.File]; !found {
		return values, nil
	}
	names, err := gatesOf(files, v, cfg)
	if err != nil {
		return nil, err
	}

	var pairs []string
	for _, name := range names {
		pairs = append(pairs, name+"=true")
	}
	return values.With(gates.Value, strings.Join(pairs, gates.Separator)), nil
}

// noteGates has the operator check the gates if they are a URL's query. Of other forms we do not know the rules.
func (a *adaptation) noteGates() error {
	gates := a.cfg.Chart.FeatureGates
	if gates.Separator != "&" {
		return nil
	}
	names, err := gatesOf(a.files, a.version, a.cfg)
	a.settings.FeatureGates = render.FeatureGates{Path: gates.Value, Names: names}
	return err
}
