package community

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
)

// openShiftKey is the annotation that says on which releases of OpenShift a bundle is offered.
const openShiftKey = "com.redhat.openshift.versions"

// Minors of OpenShift 4.
const (
	oldestWithCatalog  = 12
	firstWithoutObject = 17
	openEnded          = 999
)

// openShiftRange is a stretch of OpenShift 4's minors, both ends included.
type openShiftRange struct{ from, to int }

var openShiftSyntax = regexp.MustCompile(`^(=?)v?4\.(\d{1,2})(?:\.\d+)?(?:-v?4\.(\d{1,2})(?:\.\d+)?|(?:,v?4\.\d{1,2})*)$`)

func parseOpenShiftRange(text string) (openShiftRange, error) {
	text = strings.ReplaceAll(text, " ", "")
	if text == "" {
		return openShiftRange{from: 1, to: openEnded}, nil
	}

	match := openShiftSyntax.FindStringSubmatch(text)
	if match == nil {
		return openShiftRange{}, fmt.Errorf("%s is %q, not a form such as v4.14, =v4.14 or v4.14-v4.18", openShiftKey, text)
	}
	exact, from, to := match[1] == "=", match[2], match[3]

	// The pattern admits only small numbers.
	r := openShiftRange{to: openEnded}
	r.from, _ = strconv.Atoi(from)
	if exact {
		r.to = r.from
	} else if to != "" {
		r.to, _ = strconv.Atoi(to)
	}
	return r, nil
}

// covers overlooks releases so old that they have no catalog any more.
func (r openShiftRange) covers(other openShiftRange) bool {
	if other.to < oldestWithCatalog {
		return true
	}
	return r.from <= max(other.from, oldestWithCatalog) && r.to >= other.to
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

func checkVersionConstraints(b *load.Bundle) []finding.Finding {
	usesFBC := b.Operator != nil && b.Operator.UsesFBC()
	minimum, err := semver.ParseTolerant(b.CSV.Spec.MinKubeVersion)
	if usesFBC || err != nil {
		return nil
	}

	written := b.Annotations[openShiftKey]
	at := b.AnnotationAt(openShiftKey)
	offered, err := parseOpenShiftRange(written)
	switch {
	case err != nil:
		return []finding.Finding{at.Failure(err)}
	case written == "" && b.Operator == nil:
		const message = "minKubeVersion is %s, so %s must be set unless the operator uses file-based catalogs"
		return []finding.Finding{at.Warnf(message, minimum, openShiftKey)}
	case written == "":
		return []finding.Finding{at.Errorf("minKubeVersion is %s, but %s is not set", minimum, openShiftKey)}
	}

	minimum.Pre = nil
	if oldest := kubernetesOf(offered.from); oldest.LT(minimum) {
		const message = "the bundle is offered on OpenShift 4.%d, whose Kubernetes %s is below the minKubeVersion %s"
		return []finding.Finding{at.Errorf(message, offered.from, oldest, minimum)}
	}
	return nil
}
