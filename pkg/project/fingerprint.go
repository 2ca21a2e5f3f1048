package project

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/gobuild"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Fingerprinter describes builds as this run would make them.
type Fingerprinter struct {
	Charts Charts
	// Tool differs between any two builds of the tool that may generate differently.
	Tool   string
	Pinned bool
}

// Inputs fingerprints all that v is generated from.
func (f Fingerprinter) Inputs(v version.Version) (string, error) {
	// The settings that are cleared here reach no bundle, entry or operator image.
	cfg := *f.Charts.Config
	cfg.Extends = ""
	cfg.Chart.Repository = ""
	cfg.Chart.Versions = version.Range{}
	cfg.Catalog = config.Catalog{BundleObjects: cfg.Catalog.BundleObjects}
	cfg.Install = config.Install{OpenShift: cfg.Install.OpenShift}
	cfg.Publish = config.Publish{}
	cfg.Waivers = nil

	holds, _ := f.Charts.FoundHolds(v) // where they are not known, no bundle is made
	settings, err := json.Marshal([]any{cfg, holds})
	if err != nil {
		return "", fmt.Errorf("the config has values that JSON cannot hold: %w", err)
	}
	locked, _ := f.Charts.Store.Find(v)
	return catalog.Digest(fileset.Set{
		"config": settings,
		"tool":   []byte(f.Tool),
		"chart":  fmt.Append(nil, v, locked.Digest, locked.Date.Unix()),
	}), nil
}

// Of fingerprints a version as it is generated, with its entry in the project's catalog.
func (f Fingerprinter) Of(s *Source, entry catalog.Entry) (catalog.Fingerprints, error) {
	inputs, err := f.Inputs(s.Version)
	if err != nil {
		return catalog.Fingerprints{}, err
	}
	bundleDigest := catalog.Digest(s.Bundle.Files)

	shipped := operator.Files(s.Chart)
	shipped["bundle"] = []byte(bundleDigest)
	shipped["runtime"] = runtimeName(s.Config)

	csv, rest := splitBySuffix(s.Bundle.Files, ".clusterserviceversion.yaml")
	crds, metadata := splitBySuffix(rest, ".crd.yaml")
	settings, templates := splitBySuffix(s.Chart, render.SettingsFile)

	return catalog.Fingerprints{
		Inputs: inputs,
		Bundle: bundleDigest,
		Entry:  entry.Digest(),
		Output: catalog.Digest(shipped),
		Pinned: f.Pinned,
		Parts: catalog.Parts{
			CSV:      catalog.Digest(csv),
			CRDs:     catalog.Digest(crds),
			Metadata: catalog.Digest(metadata),
			Chart:    catalog.Digest(templates),
			Settings: catalog.Digest(settings),
			Runtime:  RuntimeFingerprint(s.Config),
		},
	}, nil
}

// RuntimeFingerprint covers what an operator's image has below the chart, as far as the tool and the config decide it.
func RuntimeFingerprint(cfg *config.Config) string {
	return catalog.Digest(fileset.Set{"runtime": runtimeName(cfg)})
}

func runtimeName(cfg *config.Config) []byte {
	return []byte(gobuild.Operator.Recipe() + cfg.Operator.BaseImage)
}

func splitBySuffix(files fileset.Set, suffix string) (with, without fileset.Set) {
	with, without = fileset.Set{}, fileset.Set{}
	for name, data := range files {
		if strings.HasSuffix(name, suffix) {
			with[name] = data
		} else {
			without[name] = data
		}
	}
	return with, without
}
