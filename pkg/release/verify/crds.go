package verify

import (
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/packed"
)

func sameSchemas(a, b End) bool {
	return maps.EqualFunc(a.crds, b.crds, func(x, y packed.CRD) bool { return x.Spec == y.Spec })
}

// parser parses the CRDs of one edge after another. It keeps the last few, because each edge starts where another ended.
type parser struct {
	recent *memo.Recent[packed.Spec, crd.CRD]
}

func newParser() *parser {
	const kept = 8
	return &parser{recent: memo.NewRecent[packed.Spec, crd.CRD](kept)}
}

// against returns the end as a release, with those of its CRDs that the other end has differently or not at all.
func (p *parser) against(end, other End) *lint.Release {
	release := end.withoutCRDs()
	for _, name := range slices.Sorted(maps.Keys(end.crds)) {
		if end.crds[name].Spec == other.crds[name].Spec {
			continue
		}
		parsed, err := p.recent.Get(end.crds[name].Spec, end.crds[name].Parse)
		if err == nil { // the bundle's own checks name a CRD that cannot be read
			release.Bundle.CRDs = append(release.Bundle.CRDs, parsed)
		}
	}
	return release
}

// withoutCRDs returns a release that the caller may change.
func (e End) withoutCRDs() *lint.Release {
	release := e.release
	release.Bundle = &bundle.Bundle{CSV: e.release.Bundle.CSV, Files: e.release.Bundle.Files}
	return &release
}
