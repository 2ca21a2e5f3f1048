package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

func checkLoneOperatorName(b *bundle) []Finding {
	if b.submission != nil {
		return nil
	}
	return nameFaults(submit(b), Error)
}

func nameFaults(v submitted, severity Severity) []Finding {
	if v.pkg == "" {
		return []Finding{v.packageAt.errorf("the annotations name no package")}
	}
	if prefix := namePrefix(v.Name); prefix != v.pkg {
		return []Finding{v.nameAt.finding(severity, "the CSV's name starts with %q, but the package is %q", prefix, v.pkg)}
	}
	return nil
}

// checkOperatorName is lenient once an operator has history, which cannot be changed.
func checkOperatorName(s *submission) []Finding {
	if s.submitted < 0 {
		return nil
	}
	v, others, severity := s.versions[s.submitted], slices.Delete(slices.Clone(s.versions), s.submitted, s.submitted+1), Error
	if len(others) > 0 {
		severity = Warning
	}
	found := nameFaults(v, severity)
	if v.pkg != "" && v.pkg != s.folder {
		found = append(found, v.packageAt.finding(severity, "the package is %q, but the operator's folder is %q", v.pkg, s.folder))
	}
	compare := func(at place, what string, of func(submitted) string) {
		switch names := distinctNames(others, of); {
		case len(names) > 1:
			found = append(found, at.warnf("the other bundles differ in %s: %s", what, strings.Join(names, ", ")))
		case len(names) == 1 && names[0] != of(v):
			found = append(found, at.errorf("%s is %q here, but %q in the other bundles", what, of(v), names[0]))
		}
	}
	compare(v.packageAt, "the package", func(v submitted) string { return v.pkg })
	compare(v.nameAt, "the start of the CSV's name", csvPrefix)
	return found
}

func csvPrefix(v submitted) string { return namePrefix(v.Name) }

func distinctNames(versions []submitted, of func(submitted) string) []string {
	names := map[string]bool{}
	for _, v := range versions {
		names[of(v)] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func checkNameUnique(s *submission) []Finding {
	var found []Finding
	for _, v := range s.versions {
		if first := s.versions[0]; csvPrefix(v) != csvPrefix(first) {
			found = append(found, v.nameAt.errorf("the CSV's name starts with %q, but that of %s with %q", csvPrefix(v), first.folder, csvPrefix(first)))
		}
	}
	return found
}

func (s *submission) index(csvName string) int {
	return slices.IndexFunc(s.versions, func(v submitted) bool { return v.Name == csvName })
}

func checkReplacesAvailable(s *submission) []Finding {
	var found []Finding
	for i, v := range s.versions {
		switch j := s.index(v.Replaces); {
		case v.Replaces == "":
		case j < 0:
			found = append(found, v.replacesAt.errorf("%s replaces %s, which is not in the operator's folder", v.Name, v.Replaces))
		case j == i:
			found = append(found, v.replacesAt.errorf("%s replaces itself", v.Name))
		default:
			mine, myErr := parseOpenShiftRange(v.openShift)
			theirs, theirErr := parseOpenShiftRange(s.versions[j].openShift)
			if myErr == nil && theirErr == nil && !theirs.covers(mine) {
				found = append(found, v.replacesAt.errorf("%s is offered on OpenShift %s, but %s, which it replaces, only on %s", v.Name, mine, v.Replaces, theirs))
			}
		}
	}
	return found
}

// byVersion reports whether the pipeline orders the bundles itself, and so ignores their edges.
func (s *submission) byVersion() bool { return s.ci != nil && s.ci.value.UpdateGraph == semverMode }

func (v submitted) names(other submitted) bool {
	return v.Name != other.Name && (v.Replaces == other.Name || slices.Contains(v.Skips, other.Name))
}

func checkDanglingBundles(s *submission) []Finding {
	if s.byVersion() {
		return nil
	}
	channels := map[string][]submitted{}
	for _, v := range s.versions {
		for _, name := range v.channels {
			channels[name] = append(channels[name], v)
		}
	}
	var found []Finding
	for name, members := range channels {
		for _, v := range members[:len(members)-1] {
			if !slices.ContainsFunc(members, func(later submitted) bool {
				if later.names(v) {
					return true
				}
				covers, err := semver.ParseRange(later.SkipRange)
				return later.SkipRange != "" && err == nil && later.Name != v.Name && covers(v.Version)
			}) {
				found = append(found, v.nameAt.errorf("nothing in channel %s replaces or skips %s", name, v.Name))
			}
		}
	}
	return found
}

func checkGraphLoop(s *submission) []Finding {
	if s.byVersion() {
		return nil
	}
	var found []Finding
	visited, onPath := map[string]bool{}, map[string]bool{}
	var visit func(v submitted)
	visit = func(v submitted) {
		visited[v.Name], onPath[v.Name] = true, true
		for _, next := range s.versions {
			switch {
			case !v.names(next):
			case onPath[next.Name]:
				found = append(found, v.replacesAt.errorf("%s replaces or skips %s, from which the edges lead back to it", v.Name, next.Name))
			case !visited[next.Name]:
				visit(next)
			}
		}
		onPath[v.Name] = false
	}
	for _, v := range slices.Backward(s.versions) {
		if !visited[v.Name] {
			visit(v)
		}
	}
	return found
}
