package catalog

import (
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Withdrawal is a build that was taken out of the catalog, with all that it takes to put it back.
type Withdrawal struct {
	Reason string `json:"reason"`
	// Operator and Bundle are digests.
	Operator string `json:"operator"`
	Bundle   string `json:"bundle"`
	// Deprecation is the message that the config gave it, if any.
	Deprecation string `json:"deprecation,omitempty"`
	// In is the Mark of the namespace that withdrew it. That tells a mirror's own withdrawals from its source's.
	In string `json:"in"`
	// IDs has one for each time that the build was withdrawn, which two histories may both have done.
	// It is absent from record 2.
	IDs []string `json:"ids,omitempty"`
}

// withdrawalsOf returns the IDs of a build's withdrawals, and makes one up where the record is too old to have any.
func (r Record) withdrawalsOf(v version.Version) []string {
	gone, found := r.Withdrawn[v]
	if !found || len(gone.IDs) > 0 {
		return gone.IDs
	}
	return []string{withdrawalID(v, gone.In, gone.Reason)}
}

// withdrawalID needs no chance, so that the same withdrawal from the same catalog gives the same image.
func withdrawalID(v version.Version, occasion, reason string) string {
	return Digest(fileset.Set{"build": []byte(v.String()), "occasion": []byte(occasion), "reason": []byte(reason)})
}

// Mark stands for a namespace without naming it, since a promoted catalog must not name its source.
func Mark(namespace string) string { return Digest(fileset.Set{namespace: nil}) }

// History is the part of the record that shapes the catalog.
func (r Record) History() History {
	return History{
		Reasons:     r.Reasons,
		Withdrawn:   version.Sorted(slices.Collect(maps.Keys(r.Withdrawn))),
		Operators:   r.Operators,
		OldRuntimes: r.OldRuntimes,
		Channels:    r.Channels,
	}
}

// Editable returns a copy whose withdrawals can be changed.
func (r Record) Editable() Record {
	withdrawn := map[version.Version]Withdrawal{}
	maps.Copy(withdrawn, r.Withdrawn)
	r.Withdrawn = withdrawn
	return r
}

// Digest is the fingerprint of some files.
func Digest(files fileset.Set) string {
	const length = 24
	return files.Digest()[:length]
}
