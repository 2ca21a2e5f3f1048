package verify

import (
	"bytes"
	"maps"
	"slices"
	"sync"
	"unique"

	"github.com/klauspost/compress/s2"
	"k8s.io/utils/lru"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/crd"
)

// definition is a CRD, put away. Its schemas run to megabytes, but most versions share them with their neighbours.
type definition struct {
	// head is the text before the spec. It names the chart's version, so it is never shared.
	head string
	// spec is the rest, compressed, and held once however many versions have it.
	spec unique.Handle[string]
}

func shrink(text []byte) definition {
	cut := max(0, bytes.Index(text, []byte("\nspec:")))
	return definition{
		head: string(text[:cut]),
		spec: unique.Make(string(s2.Encode(nil, text[cut:]))),
	}
}

func (d definition) parse() (crd.CRD, error) {
	spec, err := s2.Decode(nil, []byte(d.spec.Value()))
	if err != nil {
		return crd.CRD{}, err
	}
	return crd.Parse(append([]byte(d.head), spec...))
}

func sameSchemas(a, b End) bool {
	return maps.EqualFunc(a.crds, b.crds, func(x, y definition) bool { return x.spec == y.spec })
}

// parser parses the CRDs of one edge after another. It keeps the last few, because each edge starts where another ended.
type parser struct {
	mu     sync.Mutex
	recent *lru.Cache
}

func newParser() *parser {
	const kept = 8
	return &parser{recent: lru.New(kept)}
}

// against returns the end as a release, with those of its CRDs that the other end has differently or not at all.
func (p *parser) against(end, other End) *check.Release {
	release := end.withoutCRDs()
	for _, name := range slices.Sorted(maps.Keys(end.crds)) {
		if end.crds[name].spec == other.crds[name].spec {
			continue
		}
		parsed, err := p.parse(end.crds[name])
		if err == nil { // the bundle's own checks name a CRD that cannot be read
			release.Bundle.CRDs = append(release.Bundle.CRDs, parsed)
		}
	}
	return release
}

func (p *parser) parse(d definition) (crd.CRD, error) {
	p.mu.Lock()
	parse, known := p.recent.Get(d.spec)
	if !known {
		parse = sync.OnceValues(d.parse)
		p.recent.Add(d.spec, parse)
	}
	p.mu.Unlock()

	return parse.(func() (crd.CRD, error))()
}

// withoutCRDs returns a release that the caller may change.
func (e End) withoutCRDs() *check.Release {
	release := e.release
	release.Bundle = &bundle.Bundle{CSV: e.release.Bundle.CSV, Files: e.release.Bundle.Files}
	return &release
}
