package version

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Range selects upstream versions in Helm's syntax: "1.60.0", "1.60", ">=1.50 <1.55", "1.32.0 || 1.60.0".
// The zero Range holds every version that is not a pre-release.
type Range struct {
	text        string
	constraints *semver.Constraints
}

// ParseRange reads a Range. Empty text gives the zero Range.
func ParseRange(text string) (Range, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Range{}, nil
	}
	constraints, err := semver.NewConstraint(text)
	if err != nil {
		return Range{}, fmt.Errorf("%q is not a version range such as 1.60.0, 1.60 or '>=1.50 <1.55'", text)
	}
	return Range{text, constraints}, nil
}

// Contains reports whether r selects v. A pre-release is selected only by a range that names one.
func (r Range) Contains(v Version) bool {
	if r.constraints == nil {
		return v.Pre == ""
	}
	return r.constraints.Check(v.semver())
}

// Spans is for settings that apply to a stretch of history: the zero Range spans everything,
// and a pre-release goes with the release that it leads to.
func (r Range) Spans(v Version) bool {
	return r.Contains(v) || r.Contains(Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch})
}

// Exact returns the one version that r names, if it is written as a whole version.
func (r Range) Exact() (Version, bool) {
	v, err := ParseUpstream(strings.TrimPrefix(r.text, "="))
	return v, err == nil
}

// IsZero reports whether no range was given.
func (r Range) IsZero() bool { return r.constraints == nil }

func (r Range) String() string { return r.text }

// MarshalText writes r as it was given.
func (r Range) MarshalText() ([]byte, error) { return []byte(r.text), nil }

// UnmarshalText reads r as ParseRange does.
func (r *Range) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRange(string(text))
	return err
}
