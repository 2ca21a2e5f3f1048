package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

func (e Edge) fromName() string { return e.From.Bundle.CSV.Name }

// apiFixed leaves the chart's CRDs to crdUpgrade: they are upstream's to change, and no config can bring one back.
func apiFixed(e Edge) []finding.Finding {
	was := describeAPI(e.From.ownAPI())
	is := describeAPI(e.To.ownAPI())
	if was == is {
		return nil
	}
	return []finding.Finding{e.To.csv().Errorf("the operator's API is %s, but was %s in %s", is, was, e.fromName())}
}

func describeAPI(api v1alpha1.CRDDescription) string {
	return fmt.Sprintf("%s (%s, %s)", api.Kind, api.Name, api.Version)
}

func selectorsFixed(e Edge) []finding.Finding {
	return slices.Concat(operatorSelectorFaults(e), chartSelectorFaults(e))
}

func operatorSelectorFaults(e Edge) []finding.Finding {
	var found []finding.Finding
	for _, old := range e.From.install().DeploymentSpecs {
		kept := slices.ContainsFunc(e.To.install().DeploymentSpecs, func(d v1alpha1.StrategyDeploymentSpec) bool {
			return d.Name == old.Name && equality.Semantic.DeepEqual(d.Spec.Selector, old.Spec.Selector)
		})
		if !kept {
			found = append(found, e.To.csv().Errorf("the Deployment %s of %s is renamed, or has another selector", old.Name, e.fromName()))
		}
	}
	return found
}

func chartSelectorFaults(e Edge) []finding.Finding {
	before := map[string]string{}
	for _, o := range e.From.objects() {
		if o.Selector != "" {
			before[o.String()] = o.Selector
		}
	}

	var found []finding.Finding
	for _, o := range e.To.objects() {
		if was, existed := before[o.String()]; existed && was != o.Selector {
			at := e.To.template(o.Template)
			found = append(found, at.Errorf("the selector of %s is %s, but was %s in %s", o, o.Selector, was, e.fromName()))
		}
	}
	return found
}

// secretsKept finds a generated value that the later chart makes in another place, and so makes anew.
func secretsKept(e Edge) []finding.Finding {
	if e.From.Analysis == nil || e.To.Analysis == nil {
		return nil
	}
	was, is := e.From.Analysis.Generated, e.To.Analysis.Generated

	var found []finding.Finding
	for _, lost := range was {
		successor := slices.IndexFunc(is, func(key string) bool { return !slices.Contains(was, key) })
		if successor >= 0 && !slices.Contains(is, lost) {
			const message = "the value that %s keeps as %s is no longer used, and %s is new"
			found = append(found, e.Origin().Warnf(message, e.fromName(), lost, is[successor]))
		}
	}
	return found
}

// crdUpgrade gives one warning for an edge, because a change to a shared schema shows in every CRD that embeds it.
func crdUpgrade(e Edge) []finding.Finding {
	changes := crd.Compare(e.From.Bundle.CRDs, e.To.Bundle.CRDs)
	risky := slices.DeleteFunc(changes, func(c crd.Change) bool { return c.V0 == crd.Accepts && c.V1 == crd.Accepts })
	if len(risky) == 0 {
		return nil
	}

	var worstV0, worstV1 crd.Verdict
	for _, c := range risky {
		worstV0 = max(worstV0, c.V0)
		worstV1 = max(worstV1, c.V1)
	}

	first := risky[0]
	example := strings.TrimSpace(first.CRD+" "+first.Path) + ": " + first.What
	if len(risky) > 1 {
		example += fmt.Sprintf(", and %d more", len(risky)-1)
	}

	at := e.To.manifest("/" + first.CRD + ".")
	return []finding.Finding{at.Warnf("from %s, OLM v0 %s the upgrade and OLM v1 %s it (%s)", e.fromName(), worstV0, worstV1, example)}
}
