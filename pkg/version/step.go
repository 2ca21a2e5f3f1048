package version

import "slices"

// Previous is the oldest minor from which l is one step. Any minor of a major may be its last.
func (l Line) Previous() Line {
	if l.Minor == 0 {
		return Line{Major: max(l.Major, 1) - 1}
	}
	return Line{l.Major, l.Minor - 1}
}

// GapBefore returns the run of missing minors that ends just before l, newest first.
func (l Line) GapBefore(missing []Line) []Line {
	var gap []Line
	for before := l.Previous(); before != l && slices.Contains(missing, before); l, before = before, before.Previous() {
		gap = append(gap, before)
	}
	return gap
}

// IsOneStepFrom reports whether an upgrade from an earlier minor to l leaves out none but missing ones.
func (l Line) IsOneStepFrom(earlier Line, missing []Line) bool {
	oldest := l
	if gap := l.GapBefore(missing); len(gap) > 0 {
		oldest = gap[len(gap)-1]
	}
	return oldest.Previous().Compare(earlier) <= 0
}
