package export

import (
	"fmt"

	"github.com/blang/semver/v4"
)

const (
	// The minors of OpenShift 4 that have a community catalog.
	oldestOpenShift = 12
	newestOpenShift = 22
	// OpenShift 4.N runs Kubernetes 1.N+13.
	kubernetesLead = 13
)

// catalogs names the repository's catalogs that the version can go in.
func (s Submission) catalogs() []string {
	if s.Repository == OperatorHub {
		return []string{"latest"}
	}

	var names []string
	for minor := oldestOpenShift; minor <= newestOpenShift; minor++ {
		if s.fits(minor) {
			names = append(names, fmt.Sprintf("v4.%d", minor))
		}
	}
	return names
}

func (s Submission) fits(openShiftMinor int) bool {
	floor, _ := semver.ParseTolerant(s.Bundle.CSV.Spec.MinKubeVersion) // none gives 0.0.0, which fits all
	return uint64(openShiftMinor+kubernetesLead) >= floor.Minor
}

func (s Submission) runsOnAll(catalogs []string) bool {
	for _, catalog := range catalogs {
		if !s.runsOn(catalog) {
			return false
		}
	}
	return true
}

// runsOn also takes a catalog newer than those that we know of, which the repository adds to ci.yaml itself.
func (s Submission) runsOn(catalog string) bool {
	var minor int
	if _, err := fmt.Sscanf(catalog, "v4.%d", &minor); err != nil {
		return s.Repository == OperatorHub
	}
	return s.Repository == OpenShift && s.fits(minor)
}
