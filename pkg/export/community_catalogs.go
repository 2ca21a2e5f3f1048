package export

import (
	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/openshift"
)

// The releases of OpenShift that have a community catalog.
const (
	oldestOpenShift openshift.Release = 412
	newestOpenShift openshift.Release = 422
)

// catalogs names the repository's catalogs that the version can go in.
func (s Submission) catalogs() []string {
	var names []string
	for release := oldestOpenShift; release <= newestOpenShift; release++ {
		if s.fits(release) {
			names = append(names, "v"+release.String())
		}
	}
	return names
}

func (s Submission) fits(release openshift.Release) bool {
	floor, _ := semver.ParseTolerant(s.Bundle.CSV.Spec.MinKubeVersion) // none gives 0.0.0, which fits all
	return release.Kubernetes().Minor >= floor.Minor
}

// runsOnAll also takes a catalog newer than those that we know of, which the repository adds to ci.yaml itself.
func (s Submission) runsOnAll(catalogs []string) bool {
	for _, catalog := range catalogs {
		if release, known := openshift.ParseRelease(catalog); !known || !s.fits(release) {
			return false
		}
	}
	return true
}
