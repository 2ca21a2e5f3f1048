// Package version gives each build of an upstream release an identity and an order.
package version

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	olm "github.com/blang/semver/v4"
)

// Version is an upstream chart version and, for a rebuild, its number.
type Version struct {
	Major, Minor, Patch uint64
	Pre                 string
	// Release is 0 for the first build. OLM calls it spec.release.
	Release int
}

var rebuildSuffix = regexp.MustCompile(`^(.+)-([1-9][0-9]{0,5})$`)

// Parse reads "1.60.0", "v1.60.0", "1.29.0-rc" or the rebuild "1.60.0-1".
func Parse(text string) (Version, error) {
	rest := strings.TrimPrefix(strings.TrimSpace(text), "v")
	release := 0
	if m := rebuildSuffix.FindStringSubmatch(rest); m != nil {
		rest = m[1]
		release, _ = strconv.Atoi(m[2]) // the pattern admits only small numbers
	}
	v, err := semver.StrictNewVersion(rest)
	if err != nil {
		return Version{}, fmt.Errorf("%q is not a version such as 1.60.0: %w", text, err)
	}
	if v.Metadata() != "" {
		return Version{}, fmt.Errorf("%q has build metadata, and an image tag cannot hold a '+'", text)
	}
	if rebuildSuffix.MatchString(rest) {
		return Version{}, fmt.Errorf("%q ends in two rebuild numbers", text)
	}
	return Version{Major: v.Major(), Minor: v.Minor(), Patch: v.Patch(), Pre: v.Prerelease(), Release: release}, nil
}

var buildMetadata = regexp.MustCompile(`\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*$`)

// maxLength leaves room for a "v" and a rebuild's number in an image tag, which has 128 characters.
const maxLength = 120

// ParseUpstream is Parse for a chart's own version, which is never a rebuild, and must be one that can be published.
// It drops build metadata such as "+build.7", which has no part in the order of versions, and which no image tag can hold.
func ParseUpstream(text string) (Version, error) {
	v, err := Parse(buildMetadata.ReplaceAllString(strings.TrimSpace(text), ""))
	if err != nil {
		return Version{}, err
	}
	if v.Release != 0 {
		return Version{}, fmt.Errorf("%q ends in a number, which names a rebuild of %s", text, v.Upstream())
	}
	if len(v.String()) > maxLength {
		return Version{}, fmt.Errorf("%q is too long for an image tag", text)
	}
	if _, err := olm.Parse(v.String()); err != nil {
		return Version{}, fmt.Errorf("%q is not a version that OLM can read: %w", text, err)
	}
	return v, nil
}

// Upstream is the chart version that v is a build of.
func (v Version) Upstream() Version {
	v.Release = 0
	return v
}

// NextRebuild is the build that would take the place of v.
func (v Version) NextRebuild() Version {
	v.Release++
	return v
}

// SupersededBy reports whether one of the others is a later build of the same chart.
func (v Version) SupersededBy(others []Version) bool {
	return slices.ContainsFunc(others, func(other Version) bool {
		return other.Upstream() == v.Upstream() && other.Release > v.Release
	})
}

// Line is the minor that v belongs to.
func (v Version) Line() Line { return Line{v.Major, v.Minor} }

// Tag is the image tag of v.
func (v Version) Tag() string { return "v" + v.String() }

// CSVName is the name that opm requires of v's ClusterServiceVersion in the package.
func (v Version) CSVName(pkg string) string {
	if v.Release != 0 {
		return pkg + "-" + v.Tag()
	}
	return pkg + "." + v.Tag()
}

// OfCSV reads the version out of a CSV's name, and reports whether that CSV belongs to the package.
func OfCSV(pkg, csvName string) (Version, bool) {
	v, err := Parse(strings.TrimLeft(strings.TrimPrefix(csvName, pkg), ".-"))
	return v, err == nil && v.CSVName(pkg) == csvName
}

func (v Version) String() string {
	if v.Release != 0 {
		return v.semver().String() + "-" + strconv.Itoa(v.Release)
	}
	return v.semver().String()
}

// MarshalText writes v as String does.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads v as Parse does.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = Parse(string(text))
	return err
}

// Compare orders by semantic version, then by rebuild.
func (v Version) Compare(other Version) int {
	if v.Pre != "" || other.Pre != "" {
		return cmp.Or(v.semver().Compare(other.semver()), cmp.Compare(v.Release, other.Release))
	}
	// A long history is sorted often, and the library allocates.
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch), cmp.Compare(v.Release, other.Release))
}

func (v Version) semver() *semver.Version {
	return semver.New(v.Major, v.Minor, v.Patch, v.Pre, "")
}

// Sorted returns the versions oldest first, each once.
func Sorted(versions []Version) []Version {
	return slices.Compact(slices.SortedFunc(slices.Values(versions), Version.Compare))
}

// Line is a minor, such as 1.60, with all of its patches.
type Line struct{ Major, Minor uint64 }

func (l Line) String() string { return fmt.Sprintf("%d.%d", l.Major, l.Minor) }

// Compare orders minors.
func (l Line) Compare(other Line) int {
	return cmp.Or(cmp.Compare(l.Major, other.Major), cmp.Compare(l.Minor, other.Minor))
}

// MarshalText writes l as String does.
func (l Line) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads "1.60" or "v1.60".
func (l *Line) UnmarshalText(text []byte) error {
	v, err := Parse(strings.TrimSpace(string(text)) + ".0")
	if err != nil || v.Pre != "" {
		return fmt.Errorf("%q is not a minor version such as 1.60", text)
	}
	*l = v.Line()
	return nil
}
