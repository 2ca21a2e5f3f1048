package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Fingerprinter describes builds as this run would make them.
type Fingerprinter struct {
	Charts source.Charts
	// Tool differs between any two builds of the tool that may generate differently.
	Tool   string
	Pinned bool
}

// Digest is the fingerprint of some files.
func Digest(files fileset.Set) string {
	const length = 24
	return files.Digest()[:length]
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
	return Digest(fileset.Set{
		"config": settings,
		"tool":   []byte(f.Tool),
		"chart":  fmt.Append(nil, v, locked.Digest, locked.Date.Unix()),
	}), nil
}

// Of fingerprints a version as it is generated, with its entry in the project's catalog.
func (f Fingerprinter) Of(s *source.Source, entry catalog.Entry) (Build, error) {
	inputs, err := f.Inputs(s.Version)
	if err != nil {
		return Build{}, err
	}
	operatorFiles, err := operator.Files(s.Chart, s.Config)
	if err != nil {
		return Build{}, err
	}
	bundleDigest := Digest(s.Bundle.Files)
	runtimeName := []byte(cmp.Or(s.Config.Operator.BaseImage, operator.RuntimeRecipe()))

	// Published records hold this digest, so what goes into it must not change.
	shipped := maps.Clone(operatorFiles)
	shipped["bundle"] = []byte(bundleDigest)
	shipped["runtime"] = runtimeName

	csv, rest := splitBySuffix(s.Bundle.Files, ".clusterserviceversion.yaml")
	crds, metadata := splitBySuffix(rest, ".crd.yaml")
	watches, _ := splitBySuffix(operatorFiles, operator.Home[1:]+"/watches.yaml")
	return Build{
		Inputs: inputs,
		Bundle: bundleDigest,
		Entry:  entry.Digest(),
		Output: Digest(shipped),
		Pinned: f.Pinned,
		Parts: Parts{
			CSV:      Digest(csv),
			CRDs:     Digest(crds),
			Metadata: Digest(metadata),
			Chart:    Digest(s.Chart),
			Watches:  Digest(watches),
			Runtime:  Digest(fileset.Set{"runtime": runtimeName}),
		},
	}, nil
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
