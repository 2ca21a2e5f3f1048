package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"

	crds "github.com/agones-operator/agones-olm/pkg/crd"
)

func selectorsFixed(r *Release) (found []Finding) {
	if r.Previous == nil {
		return nil
	}
	from := r.Previous.Bundle.CSV
	for _, old := range from.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		if !slices.ContainsFunc(r.Bundle.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs, func(d v1alpha1.StrategyDeploymentSpec) bool {
			return d.Name == old.Name && equality.Semantic.DeepEqual(d.Spec.Selector, old.Spec.Selector)
		}) {
			found = append(found, r.csv().errorf("the Deployment %s of %s is renamed, or has another selector", old.Name, from.Name))
		}
	}
	before := map[string]string{}
	for _, o := range r.Previous.Analysis.Objects {
		if o.Selector != "" {
			before[o.String()] = o.Selector
		}
	}
	for _, o := range r.Analysis.Objects {
		if was, existed := before[o.String()]; existed && was != o.Selector {
			found = append(found, r.template(o.Template, 0).errorf("the selector of %s is %s, but was %s in %s", o, o.Selector, was, from.Name))
		}
	}
	return found
}

// crdUpgrade gives one warning for an edge, because a change to a shared schema shows in every CRD that embeds it.
func crdUpgrade(r *Release) []Finding {
	if r.Previous == nil {
		return nil
	}
	changes := slices.DeleteFunc(crds.Compare(r.Previous.Bundle.CRDs, r.Bundle.CRDs), func(c crds.Change) bool {
		return c.V0 == crds.Accepts && c.V1 == crds.Accepts
	})
	if len(changes) == 0 {
		return nil
	}
	var v0, v1 crds.Verdict
	for _, c := range changes {
		v0, v1 = max(v0, c.V0), max(v1, c.V1)
	}
	first := changes[0]
	example := strings.TrimSpace(first.CRD+" "+first.Path) + ": " + first.What
	if len(changes) > 1 {
		example += fmt.Sprintf(", and %d more", len(changes)-1)
	}
	return []Finding{r.manifest("/"+first.CRD+".").warnf("from %s, OLM v0 %s the upgrade and OLM v1 %s it (%s)", r.Previous.Bundle.CSV.Name, v0, v1, example)}
}
