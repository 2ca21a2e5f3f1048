package rules

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// apiFixed leaves the chart's CRDs to crdUpgrade: they are upstream's to change, and no config can bring one back.
func apiFixed(e Edge) []finding.Finding {
	was := describeAPI(e.From.API)
	is := describeAPI(e.To.API)
	if was == is {
		return nil
	}
	return []finding.Finding{e.csv().Errorf("the operator's API is %s, but was %s in %s", is, was, e.From.Name)}
}

func describeAPI(api v1alpha1.CRDDescription) string {
	return fmt.Sprintf("%s (%s, %s)", api.Kind, api.Name, api.Version)
}

func selectorsFixed(e Edge) []finding.Finding {
	return slices.Concat(operatorSelectorFaults(e), chartSelectorFaults(e))
}

func operatorSelectorFaults(e Edge) []finding.Finding {
	var found []finding.Finding
	for _, old := range e.From.Deployments {
		kept := slices.ContainsFunc(e.To.Deployments, func(d bundle.DeploymentSummary) bool {
			return d.Name == old.Name && equality.Semantic.DeepEqual(d.Selector, old.Selector)
		})
		if !kept {
			found = append(found, e.csv().Errorf("the Deployment %s of %s is renamed, or has another selector", old.Name, e.From.Name))
		}
	}
	return found
}

func chartSelectorFaults(e Edge) []finding.Finding {
	before := map[string]string{}
	for _, o := range e.From.Rendered() {
		if o.Selector != "" {
			before[o.String()] = o.Selector
		}
	}

	var found []finding.Finding
	for _, o := range e.To.Rendered() {
		if was, existed := before[o.String()]; existed && was != o.Selector {
			at := finding.In(path.Join(e.To.Archive, charttree.FileOf(o.Template)))
			found = append(found, at.Errorf("the selector of %s is %s, but was %s in %s", o, o.Selector, was, e.From.Name))
		}
	}
	return found
}

// fieldsFixed knows each object in the forms that the profiles give it. It reports a field that has none of its earlier values.
func fieldsFixed(e Edge) []finding.Finding {
	was, is := immutableValues(e.From), immutableValues(e.To)

	var found []finding.Finding
	for _, o := range e.To.Rendered() {
		for _, field := range slices.Sorted(maps.Keys(o.Immutable())) {
			key := o.String() + " " + field
			isKept := slices.ContainsFunc(is[key], func(value string) bool { return slices.Contains(was[key], value) })
			if was[key] != nil && !isKept {
				at := finding.In(path.Join(e.To.Archive, charttree.FileOf(o.Template)))
				found = append(found, at.Errorf("%s of %s is not what it was in %s, and no cluster lets it change", field, o, e.From.Name))
				delete(was, key)
			}
		}
	}
	return found
}

func immutableValues(s *bundle.Summary) map[string][]string {
	values := map[string][]string{}
	for _, o := range s.Rendered() {
		for field, value := range o.Immutable() {
			values[o.String()+" "+field] = append(values[o.String()+" "+field], value)
		}
	}
	return values
}

// secretsKept finds a generated value that the later chart makes in another place, and so makes anew.
func secretsKept(e Edge) []finding.Finding {
	was, is := e.From.Generated, e.To.Generated

	var found []finding.Finding
	for _, lost := range was {
		successor := slices.IndexFunc(is, func(key string) bool { return !slices.Contains(was, key) })
		if successor >= 0 && !slices.Contains(is, lost) {
			const message = "the value that %s keeps as %s is no longer used, and %s is new"
			found = append(found, e.Origin().Warnf(message, e.From.Name, lost, is[successor]))
		}
	}
	return found
}

// crdUpgrade gives one warning for an edge, because a change to a shared schema shows in every CRD that embeds it.
func crdUpgrade(e Edge) []finding.Finding {
	if e.RepeatsCRDs {
		return nil
	}
	var risks []crd.Change
	for _, old := range e.From.CRDs {
		changes, _ := e.CRDs.Risks(old.Packed, e.To.CRD(old.Name).Packed) // the bundle's own rules name a CRD that cannot be read
		risks = append(risks, changes...)
	}
	if len(risks) == 0 {
		return nil
	}

	first := risks[0]
	at := finding.In(finding.Join(e.To.Dir, cmp.Or(e.To.CRD(first.CRD).File, ".")))
	example := strings.TrimSpace(first.CRD+" "+first.Path) + ": " + first.What + andMore(risks)
	v0, v1 := worstVerdicts(risks)
	return []finding.Finding{at.Warnf("from %s, OLM v0 %s the upgrade and OLM v1 %s it (%s)", e.From.Name, v0, v1, example)}
}

func worstVerdicts(changes []crd.Change) (v0, v1 crd.Verdict) {
	for _, c := range changes {
		v0 = max(v0, c.V0)
		v1 = max(v1, c.V1)
	}
	return v0, v1
}

// andMore counts the changes after the first, which a message gives as its example.
func andMore(changes []crd.Change) string {
	if len(changes) < 2 {
		return ""
	}
	return fmt.Sprintf(", and %d more", len(changes)-1)
}
