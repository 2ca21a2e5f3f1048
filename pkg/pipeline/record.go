package pipeline

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// The record lies in the catalog image, outside the folder that opm reads, so that entries stay as "opm render" gives them.
const (
	recordFile   = "agones-olm/record.json"
	recordFormat = 1
)

// record is what a catalog image remembers of how it and its builds were made.
type record struct {
	FormatVersion int                             `json:"formatVersion"`
	Base          string                          `json:"base"`
	Platforms     []image.Platform                `json:"platforms"`
	Builds        map[version.Version]buildRecord `json:"builds"`
}

// buildRecord holds a published build's fingerprints. They are empty where nobody knows.
type buildRecord struct {
	// Inputs covers chart, config and tool. While it holds, nothing need be generated to know the rest.
	Inputs string `json:"inputs,omitempty"`
	// Bundle covers the bundle as it is in the project.
	Bundle string `json:"bundle,omitempty"`
	// Entry covers its entry in the project's catalog.
	Entry string `json:"entry,omitempty"`
	// Output covers everything that is shipped, apart from digests.
	Output string `json:"output,omitempty"`
	Pinned bool   `json:"pinned,omitempty"`
}

// otherOutput is the Output of an adopted build that differed from what the adopting run would have made.
const otherOutput = "other"

const fingerprintLength = 24

func (r *run) inputs(v version.Version) (string, error) {
	// These settings reach no bundle, entry or operator image.
	cfg := *r.Config
	cfg.Catalog, cfg.Install, cfg.Waivers, cfg.Extends = config.Catalog{BundleObjects: cfg.Catalog.BundleObjects}, config.Install{}, nil, ""
	cfg.Chart.Repository, cfg.Chart.Versions = "", version.Range{}
	settings, err := json.Marshal(cfg)
	if err != nil {
		return "", fmt.Errorf("the config has values that JSON cannot hold: %w", err)
	}
	locked, _ := r.store.Find(v)
	return fileset.Set{
		"config": settings, "tool": []byte(r.ToolBuild()), "chart": fmt.Append(nil, v, locked.Digest, locked.Date.Unix()),
	}.Digest()[:fingerprintLength], nil
}

func (r *run) fingerprint(source *Source, entry *catalog.Entry) (buildRecord, error) {
	files, err := operator.Files(source.Chart, r.Config)
	if err != nil {
		return buildRecord{}, err
	}
	b := buildRecord{Bundle: source.Bundle.Files.Digest()[:fingerprintLength], Entry: entry.Digest(), Pinned: r.options.PinOperands}
	files["bundle"], files["runtime"] = []byte(b.Bundle), []byte(cmp.Or(r.Config.Operator.BaseImage, operator.RuntimeRecipe()))
	b.Output = files.Digest()[:fingerprintLength]
	b.Inputs, err = r.inputs(source.Version)
	return b, err
}

// unchanged reports whether a build is published, and would come out as it did, both there and on disk.
func (r *run) unchanged(j *job, onDisk fileset.Set) bool {
	if !r.published.has(j.version) {
		return false
	}
	known := r.published.record.Builds[j.version]
	if inputs, err := r.inputs(j.version); err != nil || inputs != known.Inputs ||
		r.tree != respectTree && onDisk.Digest()[:fingerprintLength] != known.Bundle {
		return false
	}
	j.record = known
	return true
}

func (r *run) drifted(j *job) bool {
	known := r.published.record.Builds[j.version]
	return known.Output != "" && (known.Output != j.record.Output || r.options.PinOperands && !known.Pinned)
}
