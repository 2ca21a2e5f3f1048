package rules

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

func checkReplacesAvailable(s *Submission) []finding.Finding {
	var found []finding.Finding
	for i, v := range s.versions {
		if v.Replaces == "" {
			continue
		}

		replaced := slices.IndexFunc(s.versions, func(other SubmittedVersion) bool { return other.Name == v.Replaces })
		switch replaced {
		case -1:
			found = append(found, v.replacesAt.Errorf("%s replaces %s, which is not in the operator's folder", v.Name, v.Replaces))
		case i:
			found = append(found, v.replacesAt.Errorf("%s replaces itself", v.Name))
		default:
			found = append(found, offeredBeyond(v, s.versions[replaced])...)
		}
	}
	return found
}

// offeredBeyond reports a version that is offered on an OpenShift where the one that it replaces is not.
func offeredBeyond(v, replaced SubmittedVersion) []finding.Finding {
	newer, newerErr := parseOpenShiftRange(v.openShift)
	older, olderErr := parseOpenShiftRange(replaced.openShift)
	if newerErr != nil || olderErr != nil || older.covers(newer) {
		return nil
	}

	const message = "%s is offered on OpenShift %s, but %s, which it replaces, only on %s"
	return []finding.Finding{v.replacesAt.Errorf(message, v.Name, newer, replaced.Name, older)}
}

// ordersByVersion reports whether the pipeline orders the bundles itself, and so ignores their edges.
func (s *Submission) ordersByVersion() bool {
	return s.CI != nil && s.CI.Value.UpdateGraph == semverMode
}

func (v SubmittedVersion) replacesOrSkips(other SubmittedVersion) bool {
	if v.Name == other.Name {
		return false
	}
	return v.Replaces == other.Name || slices.Contains(v.Skips, other.Name)
}

func (v SubmittedVersion) skipRangeCovers(other SubmittedVersion) bool {
	if v.Name == other.Name || v.SkipRange == "" {
		return false
	}
	covers, err := semver.ParseRange(v.SkipRange)
	return err == nil && covers(other.Version)
}

func checkDanglingBundles(s *Submission) []finding.Finding {
	if s.ordersByVersion() {
		return nil
	}

	channels := map[string][]SubmittedVersion{}
	for _, v := range s.versions {
		for _, name := range v.channels {
			channels[name] = append(channels[name], v)
		}
	}

	var found []finding.Finding
	for name, members := range channels {
		allButNewest := members[:len(members)-1]
		for _, v := range allButNewest {
			succeeds := func(other SubmittedVersion) bool { return other.replacesOrSkips(v) || other.skipRangeCovers(v) }
			if !slices.ContainsFunc(members, succeeds) {
				found = append(found, v.nameAt.Errorf("nothing in channel %s replaces or skips %s", name, v.Name))
			}
		}
	}
	return found
}

// checkGraphLoop searches depth first, from the newest version.
func checkGraphLoop(s *Submission) []finding.Finding {
	if s.ordersByVersion() {
		return nil
	}

	var found []finding.Finding
	visited := map[string]bool{}
	onPath := map[string]bool{}

	var visit func(v SubmittedVersion)
	visit = func(v SubmittedVersion) {
		if visited[v.Name] {
			return
		}
		visited[v.Name] = true

		onPath[v.Name] = true
		for _, next := range s.versions {
			if !v.replacesOrSkips(next) {
				continue
			}
			if onPath[next.Name] {
				const message = "%s replaces or skips %s, from which the edges lead back to it"
				found = append(found, v.replacesAt.Errorf(message, v.Name, next.Name))
			}
			visit(next)
		}
		onPath[v.Name] = false
	}

	for _, v := range slices.Backward(s.versions) {
		visit(v)
	}
	return found
}
