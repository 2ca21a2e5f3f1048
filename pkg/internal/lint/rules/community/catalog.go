package community

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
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
			minor := openShiftOfPath(b.File)
			if minor >= firstWithoutObject && len(b.Value.Objects) > 0 {
				at := load.PropertyAt(b, property.TypeBundleObject, "")
				found = append(found, at.Errorf("%s has olm.bundle.object, which the catalog of OpenShift 4.%d refuses", b.Value.Name, minor))
			}
		}
	}
	return found
}

var catalogFolder = regexp.MustCompile(`(?:^|/)v4\.(\d+)/`)

// openShiftOfPath returns the minor of the folder such as v4.17 that a file lies in, or 0.
func openShiftOfPath(path string) int {
	match := catalogFolder.FindStringSubmatch(path)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1]) // one that is too large gives the largest there is
	return minor
}
