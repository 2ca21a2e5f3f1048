package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/openshift"
)

var communityRegistries = []string{"quay.io/community-operator-pipeline-prod/", "quay.io/openshift-community-operators/"}

func checkBundleImages(c *load.Catalog) []finding.Finding {
	var found []finding.Finding
	for _, p := range c.Packages {
		for _, b := range p.Bundles {
			holdsImage := func(registry string) bool { return strings.HasPrefix(b.Value.Image, registry) }
			if !slices.ContainsFunc(communityRegistries, holdsImage) {
				allowed := strings.Join(communityRegistries, " or ")
				found = append(found, b.At("image").Errorf("the image %s is not under %s", b.Value.Image, allowed))
			}
		}
	}
	return found
}

func checkNoBundleObjects(c *load.Catalog) []finding.Finding {
	var found []finding.Finding
	for _, p := range c.Packages {
		for _, b := range p.Bundles {
			release := openShiftOfPath(b.File)
			if release >= firstWithoutObject && len(b.Value.Objects) > 0 {
				at := load.PropertyAt(b, property.TypeBundleObject, "")
				found = append(found, at.Errorf("%s has olm.bundle.object, which the catalog of OpenShift %s refuses", b.Value.Name, release))
			}
		}
	}
	return found
}

// openShiftOfPath returns the release of the folder such as v4.17 that a file lies in, or 0.
func openShiftOfPath(file string) openshift.Release {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		// A bundle's folder, such as 4.17.0 or v4.17.0, names no catalog.
		if release, valid := openshift.ParseRelease(folder); valid && folder == "v"+release.String() {
			return release
		}
	}
	return 0
}
