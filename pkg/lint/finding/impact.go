package finding

import "slices"

// Impact is what a finding stands in the way of. A graver one is greater.
type Impact int

// A finding that has none of these takes its rule's.
const (
	Advice Impact = iota + 1
	BlocksUpgrade
	BlocksInstall
)

// String is the impact's name in the formats that programs read.
func (i Impact) String() string {
	switch i {
	case BlocksInstall:
		return "install"
	case BlocksUpgrade:
		return "upgrade"
	}
	return "advice"
}

// WithImpact returns f with an impact of its own, in place of its rule's.
func (f Finding) WithImpact(impact Impact) Finding {
	f.Impact = impact
	return f
}

// Blocks reports whether f stops an install or an upgrade.
func Blocks(f Finding) bool { return f.Impact > Advice }

// DefaultImpact returns a copy of findings in which the errors without an impact have the given one. A warning is always advice.
func DefaultImpact(impact Impact, findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		switch {
		case !IsError(f):
			findings[i].Impact = Advice
		case f.Impact == 0:
			findings[i].Impact = max(impact, Advice)
		}
	}
	return findings
}
