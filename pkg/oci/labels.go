package oci

import (
	"maps"
	"strconv"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// ForPreflight adds the labels that Red Hat's preflight asks for, as far as Labels lacks them.
func (a About) ForPreflight(name, maintainer string) About {
	labels := map[string]string{"name": name, "vendor": a.Vendor, "summary": a.Title, "description": a.Description, "maintainer": maintainer}
	labels["version"], labels["release"] = versionAndRelease(a.Version)
	maps.Copy(labels, a.Labels)
	a.Labels = labels
	return a
}

// WithVersion also changes the labels that repeat it.
func (a About) WithVersion(v version.Version) About {
	if old, _ := versionAndRelease(a.Version); a.Labels != nil && a.Labels["version"] == old {
		a.Labels = maps.Clone(a.Labels)
		a.Labels["version"], a.Labels["release"] = versionAndRelease(v.String())
	}
	a.Version = v.String()
	return a
}

func versionAndRelease(build string) (upstream, release string) {
	v, err := version.Parse(build)
	if err != nil {
		return build, "0"
	}
	return v.Upstream().String(), strconv.Itoa(v.Release)
}
