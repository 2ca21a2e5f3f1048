// Package diff tells a reviewer what changes from one version of the operator to another.
package diff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
)

// Side is one of the two versions.
type Side struct {
	bundle.Input
	Bundle *bundle.Bundle
	// tags has the name that the chart gives each pinned image, which tells a reader more than a digest.
	tags map[string]string
}

// Report is the differences, by topic.
type Report struct {
	title    string
	sections []section
	crds     crdChanges
}

type section struct {
	title   string
	changes []change
}

// change has an empty before for something new, and an empty after for something gone.
type change struct{ subject, before, after string }

// Compare reports on the step from one side to the other.
func Compare(from, to Side) Report {
	r := Report{
		title: fmt.Sprintf("%s %s to %s", to.Config.CSV.DisplayName, from.Version, to.Version),
		crds:  compareCRDs(from.Bundle.CRDs, to.Bundle.CRDs),
	}
	for _, topic := range topics {
		changes := compareFacts(topic.facts(from), topic.facts(to))
		r.sections = append(r.sections, section{title: topic.title, changes: changes})
	}
	return r
}

func compareFacts(before, after facts) []change {
	either := maps.Clone(before)
	maps.Copy(either, after)

	var changes []change
	for _, subject := range slices.Sorted(maps.Keys(either)) {
		if before[subject] != after[subject] {
			changes = append(changes, change{subject: subject, before: before[subject], after: after[subject]})
		}
	}
	return changes
}
