package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/client-go/rest"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// OLM runs cases through OLM v0, on a throwaway cluster that somebody else has made.
type OLM struct {
	Cluster *rest.Config
	// Catalog has the builds of Package, where the cluster can pull them.
	Catalog *install.Available
	Package string
	// Timeout bounds each wait.
	Timeout  time.Duration
	Progress stage.Progress
}

// RunChart tests the builds of a config's chart.
func (o OLM) RunChart(ctx context.Context, cfg *config.Config, cases []Case) ([]Result, error) {
	return o.run(ctx, cfg.API.Namespace, cases, func(s *session, c Case) (Result, error) {
		return (&chartSession{session: s, cfg: cfg, smoke: cfg.Test.Smoke}).test(ctx, c)
	})
}

// RunBundles tests anyone's bundles, as far as that can be done without knowing what their operator does.
func (o OLM) RunBundles(ctx context.Context, cases []Case) ([]Result, error) {
	const namespace = "agones-olm-test"
	return o.run(ctx, namespace, cases, func(s *session, c Case) (Result, error) {
		steps := []step{
			{"install the operator " + s.from.Version, s.install},
			{"create objects of its CRDs", func(ctx context.Context) error { return s.createObjects(ctx, namespace, "") }},
		}
		if s.isUpgrade() {
			upgrade := func(ctx context.Context) error { return s.operator.upgrade(ctx, s.to) }
			steps = append(steps, step{"upgrade", upgrade}, step{"keep the objects", s.checkObjectsFit})
		} else {
			steps = append(steps, step{"restart", s.operator.restart})
		}
		return s.run(ctx, c, append(steps, step{"remove the operator", s.operator.remove}, step{"leave the objects", s.checkObjectsStay}))
	})
}

// run leaves the cluster as it found it. After a failure it leaves it as it is, for people to look at.
func (o OLM) run(ctx context.Context, namespace string, cases []Case, test func(*session, Case) (Result, error)) ([]Result, error) {
	on, err := connect(o.Cluster, o.Timeout, o.Progress.Say)
	if err != nil {
		return nil, err
	}
	if err := o.checkUnused(ctx, on, namespace, cases); err != nil {
		return nil, err
	}
	if _, err := on.ensureNamespace(ctx, namespace); err != nil {
		return nil, err
	}

	var results []Result
	var builds ends
	for i, c := range cases {
		builds, err = readEnds(c, builds)
		if err != nil {
			return results, err
		}
		subscription := install.NewSubscription(on.Cluster, o.Catalog, o.Package, namespace)
		s := &session{cluster: on, ends: builds, operator: &subscriber{cluster: on, subscription: subscription, namespace: namespace, channel: c.Channel}}
		r, err := test(s, c)
		if err != nil {
			return results, fmt.Errorf("testing %s: %w", r.Name(), err)
		}
		r.RealPods = true
		results = append(results, r)
		o.Progress.Step("test", r.Name(), i+1, len(cases))

		if r.Outcome == Failed {
			for _, rest := range cases[i+1:] {
				results = append(results, rest.Skip("The cluster is left as the failure found it."))
			}
			return results, nil
		}
		if err := cmp.Or(s.cleanUp(ctx), on.discard(ctx, builds.crdRefs()...)); err != nil {
			return results, fmt.Errorf("cleaning up after %s: %w", r.Name(), err)
		}
	}
	return results, on.discard(ctx, kube.Namespaces.Named("", namespace))
}

func (e ends) crdRefs() []kube.Ref {
	var refs []kube.Ref
	for _, name := range slices.Concat(e.from.crds.Names(), e.to.crds.Names()) {
		if ref := kube.CRDs.Named("", name); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// checkUnused refuses a cluster that has anything which the test would change or delete.
func (o OLM) checkUnused(ctx context.Context, on cluster, namespace string, cases []Case) error {
	if hasOLM, err := on.Reader.Serves(ctx, kube.Subscriptions); !hasOLM {
		return cmp.Or(err, errors.New(`the cluster has no OLM v0: "operator-sdk olm install" adds it`))
	}
	inUse := func(ref kube.Ref) error {
		return fmt.Errorf("the cluster already has the %s. A test deletes what it installs, so give it a new throwaway cluster", ref)
	}

	subscriptions, err := kube.List[v1alpha1.Subscription](ctx, on.Reader, kube.Subscriptions.Everywhere())
	if err != nil {
		return err
	}
	for _, each := range subscriptions {
		if each.Spec != nil && each.Spec.Package == o.Package {
			return inUse(kube.Subscriptions.RefOf(&each))
		}
	}

	var builds ends
	for _, c := range cases {
		builds, err = readEnds(c, builds)
		if err != nil {
			return err
		}
		for _, ref := range append(builds.crdRefs(), kube.Namespaces.Named("", namespace)) {
			if exists, err := on.Reader.Exists(ctx, ref); exists || err != nil {
				return cmp.Or(err, inUse(ref))
			}
		}
	}
	return nil
}
