//go:build real

package live

import (
	"context"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/harness"
)

// subject is a product, with what the tests must know of it.
type subject struct {
	harness.Product
	charts string
	// older and newer are versions of neighbouring minors.
	older, newer string
	// mirrors lead to its images. Without any, its pods are only reported as ready.
	mirrors map[string]string

	// values are the spec that every test starts from.
	values config.Values
	paths  valuePaths
	// packagedKeys are the values with which upstream renders its one file to apply.
	packagedKeys config.Values

	// server is the Deployment that answers the webhooks, and webhook their ValidatingWebhookConfiguration.
	server, webhook string
	// optionalService exists only while the value paths.optional is true.
	optionalService string
	// aggregatedAPI is the path at which the API server passes requests on to the server.
	aggregatedAPI string

	// admit sends one request through the webhooks, which should pass it if it is valid.
	admit func(ctx context.Context, c *harness.Cluster, valid bool) error
	// createGames makes the users' objects of the chart's CRDs, and play gets a game going.
	createGames func(t *testing.T, c *harness.Cluster) games
	play        func(t *testing.T, c *harness.Cluster) (address string)
}

// valuePaths say where the chart has some values.
type valuePaths struct {
	// replicas and annotations are the server's.
	replicas, annotations string
	optional              string
	// crds must stay false, so the chart refuses true.
	crds string
	// spoilt, when set to spoiltValue, renders an object that only the API server refuses, with refusal in its reason.
	spoilt      string
	spoiltValue any
	refusal     string
	// crashing, when set to crashingValue, keeps the pods of the Deployment crashes from starting.
	crashing, crashes string
	crashingValue     any
}

func (s subject) podsRun() bool { return len(s.mirrors) > 0 }

func (s subject) isAgones() bool { return s.Name == harness.Name }

func (s subject) request() harness.Request {
	return harness.Request{Product: s.Product, Charts: s.charts, Versions: ">=" + s.older + " <=" + s.newer}
}

func (s subject) newCluster(t *testing.T) *harness.Cluster {
	c := harness.NewClusterFor(t, s.Product)
	for prefix, namespace := range s.mirrors {
		c.Mirror(prefix, namespace)
	}
	return c
}

// spoil returns values that change the server's pods, and also render an object that the API server refuses.
func (s subject) spoil(values config.Values) config.Values {
	return values.With(s.paths.annotations, map[string]any{"spoilt": "yes"}).With(s.paths.spoilt, s.paths.spoiltValue)
}
