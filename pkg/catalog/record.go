package catalog

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// RecordFile is the record's place in the catalog image. It lies outside the folder that opm reads,
// so that entries stay as "opm render" gives them.
const RecordFile = "agones-olm/record.json"

// A record takes the lowest format that holds it. An older tool refuses a format that it does not know,
// and so cannot undo what it would not understand.
const (
	plainFormat = 1
	// guardedFormat has a signature or withdrawals.
	guardedFormat = 2
	// forwardFormat has a lineage, which an older tool would drop, or operators of a later generation, to which it
	// would add upgrades that lead back.
	forwardFormat = 3
	// sharedFormat has a record for each package, since there are several, or builds that are kept out of a channel.
	sharedFormat = 4
)

// Record describes one catalog image.
type Record struct {
	FormatVersion int `json:"formatVersion"`
	// Generation grows by one with each change of the catalog. It is absent from the oldest catalogs.
	Generation int    `json:"generation,omitempty"`
	Base       string `json:"base"`
	// BaseChosen says that somebody asked for scratch, which was once the default.
	BaseChosen bool                             `json:"baseChosen,omitempty"`
	Platforms  []oci.Platform                   `json:"platforms"`
	Builds     map[version.Version]Fingerprints `json:"builds"`

	// SignedBy is the fingerprint of the key that the catalog was published with.
	SignedBy string `json:"signedBy,omitempty"`
	// Reasons says why each rebuild was made.
	Reasons   map[version.Version]string     `json:"reasons,omitempty"`
	Withdrawn map[version.Version]Withdrawal `json:"withdrawn,omitempty"`
	// Undone has the IDs of the withdrawals that were undone, so that a merge does not bring them back.
	Undone []string `json:"undone,omitempty"`
	// Lineage is absent from records 1 and 2.
	Lineage *Lineage `json:"lineage,omitempty"`

	// Operators has the generation of each build's controller. A build that is not listed is of the first.
	Operators map[version.Version]int `json:"operatorGenerations,omitempty"`
	// OldRuntimes are builds that had an older runtime than the rebuild of an earlier version. No edge leads to one
	// that has a rebuild of its own.
	OldRuntimes []version.Version `json:"oldRuntimes,omitempty"`

	// Channels has those of each version that was released to one channel, or promoted.
	Channels graph.Placement `json:"channels,omitempty"`
}

// ParseRecord reads a record.
func ParseRecord(data []byte) (Record, error) {
	var r Record
	err := json.Unmarshal(data, &r)
	known := plainFormat <= r.FormatVersion && r.FormatVersion <= sharedFormat
	if err != nil || !known {
		return Record{}, errors.Join(fmt.Errorf("its %s is not of format %d to %d: upgrade agones-olm", RecordFile, plainFormat, sharedFormat), err)
	}
	return r, nil
}

// JSON writes the record of an image with one package.
func (r Record) JSON() ([]byte, error) {
	switch {
	case len(r.Operators) > 0 || r.Lineage != nil:
		return r.in(forwardFormat)
	case r.SignedBy != "" || len(r.Withdrawn) > 0:
		return r.in(guardedFormat)
	}
	return r.in(plainFormat)
}

func (r Record) in(format int) ([]byte, error) {
	r.FormatVersion = format
	return json.MarshalIndent(r, "", "  ")
}

// Fingerprints tell whether a published build would come out the same today. They are empty where nobody knows.
type Fingerprints struct {
	// Inputs covers chart, config and tool. While it holds, nothing need be generated to know the rest.
	Inputs string `json:"inputs,omitempty"`
	// Bundle covers the bundle as it is in the project.
	Bundle string `json:"bundle,omitempty"`
	// Entry covers its entry in the project's catalog.
	Entry string `json:"entry,omitempty"`
	// Output covers everything that is shipped, apart from digests. Parts covers the same, piece by piece.
	Output string `json:"output,omitempty"`
	Parts  Parts  `json:"parts,omitzero"`
	Pinned bool   `json:"pinned,omitempty"`
	// Tested is no fingerprint, but must follow the images that it is about as those do. It is nil unless a release tested them.
	Tested *Tested `json:"tested,omitempty"`
}

// Parts serves only to say what differs. It is absent from the oldest catalogs.
type Parts struct {
	CSV  string `json:"csv"`
	CRDs string `json:"crds"`
	// Metadata covers the rest of the bundle.
	Metadata string `json:"metadata"`
	Chart    string `json:"chart"`
	// Settings has the key that records have had since that file was watches.yaml.
	Settings string `json:"watches"`
	Runtime  string `json:"runtime"`
}

// Differences names the parts of a published build that would come out differently today.
func (b Fingerprints) Differences(today Fingerprints) []string {
	if b.Output == "" {
		return nil
	}
	// Records 1 and 2 mark a build whose images an interrupted run had left, from other inputs.
	if b.Output == "other" {
		return []string{"adopted images"}
	}

	var parts []string
	if b.Output != today.Output {
		parts = b.changedParts(today)
	}
	if today.Pinned && !b.Pinned {
		parts = append(parts, "pinned operands")
	}
	return parts
}

func (b Fingerprints) changedParts(today Fingerprints) []string {
	if b.Parts == (Parts{}) {
		if b.Bundle != today.Bundle {
			return []string{"bundle"}
		}
		return []string{"operator image"}
	}

	var changed []string
	for _, part := range []struct{ name, then, now string }{
		{"CSV", b.Parts.CSV, today.Parts.CSV},
		{"CRDs", b.Parts.CRDs, today.Parts.CRDs},
		{"bundle metadata", b.Parts.Metadata, today.Parts.Metadata},
		{"chart", b.Parts.Chart, today.Parts.Chart},
		{"operator settings", b.Parts.Settings, today.Parts.Settings},
		{"runtime", b.Parts.Runtime, today.Parts.Runtime},
	} {
		if part.then != part.now {
			changed = append(changed, part.name)
		}
	}
	return changed
}
