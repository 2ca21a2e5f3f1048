package render

import (
	"maps"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Cache spares work that renders of one chart have in common, if they run one after another. It changes no result.
type Cache struct {
	documents Documents
	// last is the latest pass that settled and looked nothing up. With the same context and state, it would come again.
	last *settledPass
}

// Cache holds the parsed documents of this result and nothing else, so it may be kept for the next render.
func (r *Result) Cache() *Cache {
	documents := Documents{}
	for _, o := range r.Objects {
		if o.isAsWritten {
			documents[o.Document] = []*unstructured.Unstructured{o.Unstructured}
		}
	}
	return &Cache{documents: documents}
}

type settledPass struct {
	pass         *pass
	context      string
	capabilities *common.Capabilities
	state        State
	inUse        map[string]string
	renewAt      time.Time
}

// settleOnce is settle, unless the cache has its result.
func (r *renderer) settleOnce() (*pass, error) {
	cache := r.in.Cache
	context := asJSON([]any{r.top["Values"], r.top["Release"], r.rotations})
	if last := cache.last; last != nil && last.holdsFor(r, context) {
		r.state, r.certificates.inUse = maps.Clone(last.state), maps.Clone(last.inUse)
		return last.pass.clone(), nil
	}

	p, err := r.settle()
	if err != nil || r.lookups.isUsedByUpstream {
		return p, err
	}
	cache.last = &settledPass{
		pass: p.clone(), context: context, capabilities: r.in.Capabilities,
		state: maps.Clone(r.state), inUse: maps.Clone(r.certificates.inUse),
	}
	cache.last.renewAt = r.certificates.nextDue()
	return p, nil
}

func (s *settledPass) holdsFor(r *renderer, context string) bool {
	state := maps.Clone(r.state)
	maps.Copy(state, r.in.State.NamedCertificates())

	isDue := !s.renewAt.IsZero() && !r.in.Now.Before(s.renewAt)
	return s.context == context && s.capabilities == r.in.Capabilities && maps.Equal(s.state, state) && !isDue
}

// clone copies what the steps after a pass may change.
func (p *pass) clone() *pass {
	copied := *p
	copied.top, copied.objects = copyValue(p.top, nil).(common.Values), slices.Clone(p.objects)
	return &copied
}
