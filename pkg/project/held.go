package project

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// ledger is held.yaml, beside the lock file. It has the holds that vendor has worked out, so that generate needs no
// chart but the version's own.
type ledger struct {
	file    string
	entries map[version.Version]ledgerEntry
}

type ledgerEntry struct {
	Version version.Version `yaml:"version" json:"version"`
	// Digest is that of the chart, which the holds are good for.
	Digest string        `yaml:"digest" json:"digest"`
	Holds  []config.Hold `yaml:"holds" json:"holds,omitempty"`
	// Failure says why the holds are not known.
	Failure string `yaml:"failure" json:"failure,omitempty"`
}

type ledgerFile struct {
	FormatVersion int           `yaml:"formatVersion" json:"formatVersion"`
	Charts        []ledgerEntry `yaml:"charts" json:"charts"`
}

var ledgerFormat = yamldoc.Format{Name: "the file of holds", Version: 1, Type: reflect.TypeFor[ledgerFile]()}

func readLedger(file string) (ledger, error) {
	l := ledger{file: file, entries: map[version.Version]ledgerEntry{}}
	data, err := bounded.ReadFile(file, bounded.Settings)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err != nil {
		return ledger{}, err
	}

	stored, err := parseLedger(data)
	if err != nil {
		return ledger{}, fmt.Errorf(`%s: %w; restore the file, or delete it and run "agones-olm vendor"`, file, err)
	}
	for _, entry := range stored.Charts {
		l.entries[entry.Version] = entry
	}
	return l, nil
}

func parseLedger(data []byte) (stored ledgerFile, err error) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return stored, err
	}
	if err := errors.Join(ledgerFormat.RequireVersion(root), ledgerFormat.Conform(root)); err != nil {
		return stored, err
	}
	err = root.Decode(&stored)
	return stored, err
}

func (l ledger) write() error {
	stored := ledgerFile{FormatVersion: ledgerFormat.Version}
	for _, v := range slices.SortedFunc(maps.Keys(l.entries), version.Version.Compare) {
		stored.Charts = append(stored.Charts, l.entries[v])
	}

	text, err := yaml.Marshal(stored)
	if err != nil {
		return err
	}
	return fileset.WriteFile(l.file, append([]byte("# Written by agones-olm vendor.\n"), text...))
}

// entry returns what the ledger has for a vendored chart. That is nothing for one that an older tool vendored.
func (c Charts) entry(v version.Version) (ledgerEntry, bool) {
	locked, _ := c.Store.Find(v)
	entry, known := c.ledger.entries[v.Upstream()]
	if !known || entry.Digest != locked.Digest || !isAfterHoldFrom(c.Config, v) {
		return ledgerEntry{}, false
	}
	return entry, true
}

// FoundHolds returns the holds that vendor has worked out for a version.
func (c Charts) FoundHolds(v version.Version) ([]config.Hold, error) {
	entry, _ := c.entry(v)
	if entry.Failure != "" {
		return nil, fmt.Errorf(`its CRDs cannot be compared with those before it: %s. Run "agones-olm vendor" again or, `+
			"if that chart stays broken, set crds.holdFrom to this version", entry.Failure)
	}
	return entry.Holds, nil
}

func isAfterHoldFrom(cfg *config.Config, v version.Version) bool {
	return cfg.CRDs.HoldFrom != nil && v.Upstream().Compare(*cfg.CRDs.HoldFrom) > 0
}

func configuredHolds(cfg *config.Config, v version.Version) []config.Hold {
	var holds []config.Hold
	for _, held := range cfg.CRDs.Held {
		if held.Versions.Contains(v.Upstream()) {
			holds = append(holds, held.Holds...)
		}
	}
	return holds
}

func withHolds(crds []crd.CRD, holds []config.Hold) ([]crd.CRD, error) {
	var held []crd.CRD
	for _, c := range crds {
		one, err := c.Held(holds)
		if err != nil {
			return nil, err
		}
		held = append(held, one)
	}
	return held, nil
}
