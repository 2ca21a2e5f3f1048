package check

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/validation"
	"github.com/operator-framework/operator-registry/alpha/property"
)

const (
	openShiftKey = "com.redhat.openshift.versions"
	// Minors of OpenShift 4: the oldest with a community catalog, the first without olm.bundle.object, and no limit.
	oldestCatalog      = 12
	firstWithoutObject = 17
	openEnded          = 999
)

// openShiftRange is a stretch of OpenShift 4's minors, both ends included.
type openShiftRange struct{ from, to int }

var openShiftSyntax = regexp.MustCompile(`^(=?)v?4\.(\d{1,2})(?:\.\d+)?(?:-v?4\.(\d{1,2})(?:\.\d+)?|(?:,v?4\.\d{1,2})*)$`)

func parseOpenShiftRange(text string) (openShiftRange, error) {
	if text = strings.ReplaceAll(text, " ", ""); text == "" {
		return openShiftRange{1, openEnded}, nil
	}
	m := openShiftSyntax.FindStringSubmatch(text)
	if m == nil {
		return openShiftRange{}, fmt.Errorf("%s is %q, not a form such as v4.14, =v4.14 or v4.14-v4.18", openShiftKey, text)
	}
	r := openShiftRange{to: openEnded}
	r.from, _ = strconv.Atoi(m[2]) // the pattern admits only small numbers
	if m[1] == "=" {
		r.to = r.from
	} else if m[3] != "" {
		r.to, _ = strconv.Atoi(m[3])
	}
	return r, nil
}

// covers overlooks releases so old that they have no catalog any more.
func (r openShiftRange) covers(other openShiftRange) bool {
	return other.to < oldestCatalog || r.from <= max(other.from, oldestCatalog) && r.to >= other.to
}

func (r openShiftRange) String() string {
	if r.to == openEnded {
		return fmt.Sprintf("4.%d and later", r.from)
	}
	return fmt.Sprintf("4.%d to 4.%d", r.from, r.to)
}

// kubernetesOf returns the Kubernetes version of an OpenShift 4 minor. OpenShift 4.3 passed over one.
func kubernetesOf(minor int) semver.Version {
	if minor < 3 {
		minor--
	}
	return semver.Version{Major: 1, Minor: uint64(minor + 13)}
}

func checkVersionConstraints(b *bundle) []Finding {
	minimum, err := semver.ParseTolerant(b.csv.Spec.MinKubeVersion)
	if err != nil || b.submission != nil && b.submission.usesFBC() {
		return nil
	}
	written, at := b.annotations[openShiftKey], b.annotationAt(openShiftKey)
	offered, err := parseOpenShiftRange(written)
	switch {
	case err != nil:
		return []Finding{at.failure(err)}
	case written == "" && b.submission == nil:
		return []Finding{at.warnf("minKubeVersion is %s, so %s must be set unless the operator uses file-based catalogs", minimum, openShiftKey)}
	case written == "":
		return []Finding{at.errorf("minKubeVersion is %s, but %s is not set", minimum, openShiftKey)}
	}
	if minimum.Pre = nil; kubernetesOf(offered.from).LT(minimum) {
		return []Finding{at.errorf("the bundle is offered on OpenShift 4.%d, whose Kubernetes %s is below the minKubeVersion %s", offered.from, kubernetesOf(offered.from), minimum)}
	}
	return nil
}

func checkForOperatorHub(b *bundle) []Finding {
	return slices.Concat(checkOperatorHub(b), b.ask(validation.StandardCapabilitiesValidator), b.ask(validation.StandardCategoriesValidator))
}

func checkForOperatorFramework(b *bundle) []Finding {
	offered, err := parseOpenShiftRange(b.annotations[openShiftKey])
	if err != nil {
		offered.to = openEnded
	}
	return slices.Concat(checkFormat(b), checkObjects(b), b.csvFindings(), checkCRDOutsideSchemas(b), b.contentFindings(), checkGoodPractices(b),
		b.ask(validation.AlphaDeprecatedAPIsValidator, map[string]string{"k8s-version": kubernetesOf(offered.to).String()}))
}

var communityRegistries = []string{"quay.io/community-operator-pipeline-prod/", "quay.io/openshift-community-operators/"}

func checkBundleImages(c *catalog) []Finding {
	var found []Finding
	for _, p := range c.packages {
		for _, b := range p.bundles {
			if !slices.ContainsFunc(communityRegistries, func(prefix string) bool { return strings.HasPrefix(b.value.Image, prefix) }) {
				found = append(found, b.at("image").errorf("the image %s is not under %s", b.value.Image, strings.Join(communityRegistries, " or ")))
			}
		}
	}
	return found
}

var catalogFolder = regexp.MustCompile(`(?:^|/)v4\.(\d+)/`)

func checkNoBundleObjects(c *catalog) []Finding {
	var found []Finding
	for _, p := range c.packages {
		for _, b := range p.bundles {
			m := catalogFolder.FindStringSubmatch(b.file)
			if m == nil || len(b.value.Objects) == 0 {
				continue
			}
			if minor, _ := strconv.Atoi(m[1]); minor >= firstWithoutObject {
				found = append(found, propertyAt(b, property.TypeBundleObject, "").errorf("%s has olm.bundle.object, which the catalog of OpenShift 4.%d refuses", b.value.Name, minor))
			}
		}
	}
	return found
}
