package install

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// shownReasons keeps a refusal short: a change to a shared schema shows in every CRD that embeds it.
const shownReasons = 5

type definitions map[string]*apiextensionsv1.CustomResourceDefinition

// checkStops finds the hop that OLM v1's preflight would refuse, before the first is taken.
// It starts from the cluster's own CRDs, as the preflight does, in a first install too.
func (o olmV1) checkStops(ctx context.Context, stops []version.Version) error {
	current := definitions{}
	for _, v := range stops {
		next, err := o.definitionsOf(ctx, v)
		if err != nil {
			return err
		}
		reasons, err := o.advance(ctx, current, next)
		if err != nil {
			return err
		}

		switch {
		case o.waives(v):
			if err := o.checkObjects(ctx, v, next); err != nil {
				return err
			}
		case len(reasons) > 0:
			return fmt.Errorf("OLM v1 would refuse the CRDs of %s, so nothing was changed:\n%s\n"+
				"To take that hop all the same, if the cluster's objects fit it, give --waive-preflight %[1]s", v, listed(reasons))
		}
	}
	return nil
}

func (o olmV1) waives(v version.Version) bool {
	return o.plan.WaivePreflight != nil && o.plan.WaivePreflight.Upstream() == v.Upstream()
}

func (o olmV1) definitionsOf(ctx context.Context, v version.Version) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	b, err := o.plan.bundleOf(ctx, v)
	if err != nil {
		return nil, err
	}

	var all []*apiextensionsv1.CustomResourceDefinition
	for _, c := range b.CRDs {
		definition, err := crd.Definition(c)
		if err != nil {
			return nil, fmt.Errorf("the CRD %s of %s: %w", c.Name, v, err)
		}
		all = append(all, definition)
	}
	return all, nil
}

// advance replaces CRDs in current, and returns the preflight's reasons against that. One that current lacks is read
// from the cluster.
func (o olmV1) advance(ctx context.Context, current definitions, next []*apiextensionsv1.CustomResourceDefinition) (reasons []string, err error) {
	for _, wanted := range next {
		before, known := current[wanted.Name]
		if !known {
			before, err = kube.Get[apiextensionsv1.CustomResourceDefinition](ctx, o.cluster.Reader, kube.CRDs.Named("", wanted.Name))
			if err != nil {
				return nil, err
			}
		}
		current[wanted.Name] = wanted
		if before == nil {
			continue
		}

		refusals, err := crd.Preflight(before, wanted)
		if err != nil {
			return nil, err
		}
		for _, refusal := range refusals {
			reasons = append(reasons, wanted.Name+" "+refusal.String())
		}
	}
	return reasons, nil
}

// checkObjects stands in for a waived preflight.
func (o olmV1) checkObjects(ctx context.Context, v version.Version, next []*apiextensionsv1.CustomResourceDefinition) error {
	var misfits []string
	for _, definition := range next {
		for _, served := range definition.Spec.Versions {
			api := kube.NewAPI(definition.Spec.Group, served.Name, definition.Spec.Names.Plural, definition.Spec.Names.Kind)
			objects, listErr := kube.List[unstructured.Unstructured](ctx, o.cluster.Reader, api.Everywhere())
			schema, schemaErr := crd.NewSchema(served.Schema)
			if err := errors.Join(listErr, schemaErr); err != nil {
				return fmt.Errorf("checking the %s against %s: %w", api.Resource, v, err)
			}

			for _, object := range objects {
				for _, misfit := range schema.Misfits(object.Object) {
					misfits = append(misfits, fmt.Sprintf("%s: %s", api.Named(object.GetNamespace(), object.GetName()), misfit))
				}
			}
		}
	}

	if len(misfits) > 0 {
		return fmt.Errorf("the preflight stays on for %s, because objects do not fit its CRDs. Change or delete them first:\n%s", v, listed(misfits))
	}
	return nil
}

func listed(reasons []string) string {
	text := "  " + strings.Join(reasons[:min(len(reasons), shownReasons)], "\n  ")
	if len(reasons) > shownReasons {
		text += fmt.Sprintf("\n  and %d more", len(reasons)-shownReasons)
	}
	return text
}
