package lint

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

// Since returns r without the findings that a baseline has. That a subject cannot be read is always news,
// because no other rule has then looked at it.
func (r Report) Since(baseline Baseline) Report {
	known, added := baseline.Split(r.Findings)
	r.known = slices.Clone(r.known)
	for _, f := range known {
		isGate := slices.ContainsFunc(rules.All(), func(each rules.Rule) bool { return each.Name == f.Rule && each.Gate })
		if isGate {
			added = append(added, f)
		} else {
			r.known = append(r.known, f)
		}
	}

	slices.SortFunc(added, finding.Compare)
	r.Findings = added
	return r
}
