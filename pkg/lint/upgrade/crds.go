package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/packed"
)

// CRDComparer compares each pair of CRDs once, however many edges have it. It is not safe for concurrent use.
type CRDComparer struct {
	risks map[[2]packed.Spec][]crd.Change
}

// NewCRDComparer returns one that has compared nothing yet.
func NewCRDComparer() *CRDComparer {
	return &CRDComparer{risks: map[[2]packed.Spec][]crd.Change{}}
}

// Risks gives a warning for each CRD whose changes some cluster, or OLM v1, may refuse.
func (c *CRDComparer) Risks(e Edge) []finding.Finding {
	var found []finding.Finding
	for _, name := range slices.Sorted(maps.Keys(e.From.crds)) {
		risky := c.compare(e.From.crds[name], e.To.crds[name])
		if len(risky) == 0 {
			continue
		}

		var worstV0, worstV1 crd.Verdict
		for _, change := range risky {
			worstV0 = max(worstV0, change.V0)
			worstV1 = max(worstV1, change.V1)
		}
		example := strings.TrimSpace(risky[0].Path + " " + risky[0].What)
		if len(risky) > 1 {
			example += fmt.Sprintf(", and %d more", len(risky)-1)
		}
		found = append(found, e.At.Warnf("in %s, OLM v0 %s CRD %s and OLM v1 %s it (%s)", e, worstV0, name, worstV1, example))
	}
	return found
}

// compare leaves out what is safe, and what Refusals reports. next is zero for a CRD that is no longer shipped.
func (c *CRDComparer) compare(old, next definition) []crd.Change {
	pair := [2]packed.Spec{old.Spec, next.Spec}
	if risky, known := c.risks[pair]; known || old.Spec == next.Spec {
		return risky
	}

	before, err := old.Parse()
	if err != nil {
		return nil // the bundle's own rules name a CRD that cannot be read
	}
	var after []crd.CRD
	if next.Spec != (packed.Spec{}) {
		parsed, err := next.Parse()
		if err != nil {
			return nil
		}
		after = append(after, parsed)
	}

	c.risks[pair] = slices.DeleteFunc(crd.Compare([]crd.CRD{before}, after), func(change crd.Change) bool {
		safe := change.V0 == crd.Accepts && change.V1 == crd.Accepts
		return safe || change.V0 == crd.Refuses
	})
	return c.risks[pair]
}
