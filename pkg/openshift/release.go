// Package openshift knows how OpenShift numbers its releases, and what a chart must be granted there.
package openshift

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/blang/semver/v4"
)

// Release is a minor version, such as 417 for 4.17, so that releases can be compared as numbers.
type Release int

var releaseName = regexp.MustCompile(`^v?([4-9])\.(\d{1,2})(?:\.\d+)?$`)

// ParseRelease reads a name such as v4.17 or v5.0.
func ParseRelease(name string) (Release, bool) {
	match := releaseName.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}

	// The pattern admits only small numbers.
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return Release(100*major + minor), true
}

func (r Release) String() string { return fmt.Sprintf("%d.%d", r/100, r%100) }

// Kubernetes returns the version that the release runs. It goes up by one with each, but 4.3 passed over one.
// 5.0 is taken to follow 4.22.
func (r Release) Kubernetes() semver.Version {
	var minor Release
	switch {
	case r < 403:
		minor = r - 400 + 12
	case r < 500:
		minor = r - 400 + 13
	default:
		minor = r - 500 + 36
	}
	return semver.Version{Major: 1, Minor: uint64(minor)}
}
