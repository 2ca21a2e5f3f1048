package rules

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// Submission is an operator's folder, as the rules that compare its bundles see it.
type Submission struct {
	*load.OperatorFolder
	// versions are the bundles that could be read, oldest first.
	versions []SubmittedVersion
	// added is the index of the version that is being submitted, or -1 if its bundle could not be read.
	added int
}

// SubmittedVersion is what those rules need of each bundle. It lets the bundle itself be dropped from memory.
type SubmittedVersion struct {
	graph.Entry
	folder, pkg, openShift        string
	channels                      []string
	nameAt, replacesAt, packageAt finding.Place
}

// SubmittedVersionOf takes a bundle that has a CSV.
func SubmittedVersionOf(b *load.Bundle) SubmittedVersion {
	return SubmittedVersion{
		Entry:      graph.EntryOf(b.CSV),
		folder:     b.Folder,
		pkg:        b.Annotations[load.PackageKey],
		openShift:  b.Annotations[openShiftKey],
		nameAt:     b.At("metadata.name"),
		replacesAt: b.At("spec.replaces"),
		packageAt:  b.AnnotationAt(load.PackageKey),
		channels:   b.Channels(),
	}
}

// Submit takes the bundle in addedFolder for the one that is being submitted, or the newest if that is empty.
func Submit(operator *load.OperatorFolder, versions []SubmittedVersion, addedFolder string) *Submission {
	oldestFirst := slices.SortedStableFunc(slices.Values(versions), func(a, b SubmittedVersion) int { return a.Compare(b.Entry) })

	added := len(oldestFirst) - 1
	if addedFolder != "" {
		added = slices.IndexFunc(oldestFirst, func(v SubmittedVersion) bool { return v.folder == addedFolder })
	}
	return &Submission{OperatorFolder: operator, versions: oldestFirst, added: added}
}

// Origin is the start of ci.yaml, or else the folder.
func (s *Submission) Origin() finding.Place {
	if s.CI != nil {
		return s.CI.At("")
	}
	return finding.In(s.Name)
}

// Usable is always true: each rule says what it can of the bundles that were read.
func (s *Submission) Usable() bool { return true }

// unlessFBC makes a check that passes every operator that keeps file-based catalogs.
func unlessFBC(check func(*Submission) []finding.Finding) Check {
	return On(func(s *Submission) []finding.Finding {
		if s.UsesFBC() {
			return nil
		}
		return check(s)
	})
}

func checkUsingFBC(s *Submission) []finding.Finding {
	return []finding.Finding{s.Origin().Warnf("the operator does not use file-based catalogs")}
}
