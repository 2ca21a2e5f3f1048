//go:build real

package render

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/takeover"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// cluster also answers a query for a list.
type cluster struct{ *agones }

func (c cluster) Lookup(ctx context.Context, q render.Query) (map[string]any, error) {
	if q.Name != "" {
		return c.agones.Lookup(ctx, q)
	}
	var items []any
	for _, o := range c.live {
		if o.GetKind() == q.Kind {
			items = append(items, o.Object)
		}
	}
	return map[string]any{"items": items}, nil
}

func TestValuesAreWorkedOutFromObjects(t *testing.T) {
	t.Parallel()
	given := parse(t, `
gameservers: {namespaces: [default, games], maxPort: 7500}
agones:
  image: {registry: registry.example.com/agones}
  featureGates: PlayerTracking=true
  allocator: {nodeSelector: {pool: front}}
  ping: {install: false}
  controller:
    logLevel: debug
    resources: {requests: {cpu: 100m}}
    nodeSelector: {pool: system}
    tolerations: [{key: dedicated, operator: Exists}]`)

	a := newAgones(t, newest)
	a.apply(given)
	in, err := chart.InputFor(config.Profile{}, a.chart.Settings.CRDs, a.version, a.cfg)
	fixture.Must(t, err)
	files, err := chart.Adapt(a.upstream, a.version, a.cfg)
	fixture.Must(t, err)

	running := takeover.Running{NamespacedName: in.Release, Version: a.version}
	found, _, err := running.Values(t.Context(), takeover.Source{Config: a.cfg, Chart: files, Cluster: cluster{a}, Capabilities: in.Capabilities})
	fixture.Must(t, err)
	if diff := cmp.Diff(given.With("gameservers.maxPort", int64(7500)), found); diff != "" {
		t.Errorf("-given +found:\n%s", diff)
	}
}
