package rules

import (
	"fmt"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/openshift"
)

// openShiftKey is the annotation that says on which releases of OpenShift a bundle is offered.
const openShiftKey = "com.redhat.openshift.versions"

// Releases that the rules name.
const (
	firstOfFour        openshift.Release = 401
	oldestWithCatalog  openshift.Release = 412
	firstWithoutObject openshift.Release = 417
	openEnded          openshift.Release = 999
)

// openShiftRange is a stretch of releases, both ends included.
type openShiftRange struct{ from, to openshift.Release }

// parseOpenShiftRange also takes the old form of a list, which means its first release and all later ones.
func parseOpenShiftRange(written string) (openShiftRange, error) {
	text := strings.ReplaceAll(written, " ", "")
	if text == "" {
		return openShiftRange{from: firstOfFour, to: openEnded}, nil
	}

	text, exact := strings.CutPrefix(text, "=")
	separator := ","
	if strings.Count(text, "-") == 1 {
		separator = "-"
	}

	var named []openshift.Release
	for name := range strings.SplitSeq(text, separator) {
		release, valid := openshift.ParseRelease(name)
		if !valid {
			return openShiftRange{}, fmt.Errorf("%s is %q, not a form such as v4.14, =v4.14 or v4.14-v4.18", openShiftKey, written)
		}
		named = append(named, release)
	}

	switch {
	case exact:
		return openShiftRange{from: named[0], to: named[0]}, nil
	case separator == "-":
		return openShiftRange{from: named[0], to: named[1]}, nil
	default:
		return openShiftRange{from: named[0], to: openEnded}, nil
	}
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
		return fmt.Sprintf("%s and later", r.from)
	}
	return fmt.Sprintf("%s to %s", r.from, r.to)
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
	if oldest := offered.from.Kubernetes(); oldest.LT(minimum) {
		const message = "the bundle is offered on OpenShift %s, whose Kubernetes %s is below the minKubeVersion %s"
		return []finding.Finding{at.Errorf(message, offered.from, oldest, minimum)}
	}
	return nil
}
