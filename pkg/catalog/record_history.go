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
