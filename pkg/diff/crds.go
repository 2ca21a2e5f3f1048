package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/crd"
)

// crdChange is one change, in all the CRDs that embed the changed schema.
type crdChange struct {
	crd.Change
	alsoIn []string
}

// crdChanges has the refused ones first.
type crdChanges []crdChange

func compareCRDs(before, after []crd.CRD) crdChanges {
	changes := crd.Compare(before, after)
	// The embedded schema's own CRD has the shortest path, and names the change for all.
	slices.SortStableFunc(changes, func(a, b crd.Change) int { return cmp.Compare(len(a.Path), len(b.Path)) })

	var folded crdChanges
	for _, c := range changes {
		i := slices.IndexFunc(folded, func(known crdChange) bool { return known.recursAs(c) })
		if i < 0 {
			folded = append(folded, crdChange{Change: c})
		} else {
			folded[i].alsoIn = append(folded[i].alsoIn, c.CRD)
		}
	}

	slices.SortFunc(folded, worstFirst)
	return folded
}

// recursAs reports whether other is the same change, in a further CRD that embeds the schema.
func (c crdChange) recursAs(other crd.Change) bool {
	_, field, _ := strings.Cut(c.Path, ".") // without the API version
	sameChange := other.What == c.What && strings.HasSuffix(other.Path, "."+field)
	furtherCRD := other.CRD != c.CRD && !slices.Contains(c.alsoIn, other.CRD)
	return sameChange && furtherCRD
}

func worstFirst(a, b crdChange) int {
	return cmp.Or(
		cmp.Compare(b.V1, a.V1),
		cmp.Compare(b.V0, a.V0),
		cmp.Compare(a.CRD, b.CRD),
		cmp.Compare(a.Path, b.Path),
		cmp.Compare(a.What, b.What),
	)
}

func (c crdChange) resources() string {
	var names []string
	for _, name := range append([]string{c.CRD}, c.alsoIn...) {
		plural, _, _ := strings.Cut(name, ".")
		names = append(names, plural)
	}
	return strings.Join(names, ", ")
}

// refusal is empty for a change that both OLMs accept.
func (c crdChange) refusal() string {
	var refusals []string
	if c.V0 != crd.Accepts {
		refusals = append(refusals, "OLM v0 "+c.V0.String())
	}
	if c.V1 != crd.Accepts {
		refusals = append(refusals, "OLM v1 "+c.V1.String())
	}
	return strings.Join(refusals, "; ")
}

// advice says what the worst changes mean for a cluster.
func (changes crdChanges) advice() []string {
	var v0, v1 crd.Verdict
	for _, c := range changes {
		v0 = max(v0, c.V0)
		v1 = max(v1, c.V1)
	}

	var advice []string
	switch v0 {
	case crd.Refuses:
		advice = append(advice, "OLM v0 refuses this upgrade.")
	case crd.MayRefuse:
		advice = append(advice, "OLM v0 refuses this upgrade if an existing object does not fit the new schema.")
	}
	if v1 != crd.Accepts {
		advice = append(advice, fmt.Sprintf("OLM v1 %s this upgrade unless its preflight is off: see install --waive-preflight.", v1))
	}
	return advice
}
