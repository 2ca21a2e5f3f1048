package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	rbacvalidation "k8s.io/component-helpers/auth/rbac/validation"

	"github.com/agones-operator/agones-olm/pkg/chart"
	crds "github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// edge is an upgrade from one release to another.
type edge struct{ from, to *Release }

func (e edge) origin() place { return e.to.origin() }

func (e edge) supports(rule) bool { return e.from.Err == nil && e.to.Err == nil }

// onEdge makes the code of a rule about an edge. Given a release, it runs alone, then checks the edge from Previous.
func onEdge(check func(edge) []Finding, alone ...func(*Release) []Finding) probe {
	return probe{
		takes: func(s subject) bool {
			_, isEdge := s.(edge)
			_, isRelease := s.(*Release)
			return isEdge || isRelease
		},
		check: func(s subject) (found []Finding) {
			r, isRelease := s.(*Release)
			if !isRelease {
				return check(s.(edge))
			}
			for _, each := range alone {
				found = append(found, each(r)...)
			}
			if r.Previous != nil {
				found = append(found, check(edge{r.Previous, r})...)
			}
			return found
		},
	}
}

func (r *Release) objects() []chart.Object {
	if r.Analysis == nil {
		return nil
	}
	return r.Analysis.Objects
}

// ownAPI describes the resource that the operator watches, which a generated CSV lists before the chart's CRDs.
func (r *Release) ownAPI() v1alpha1.CRDDescription {
	owned := r.Bundle.CSV.Spec.CustomResourceDefinitions.Owned
	if len(owned) == 0 {
		return v1alpha1.CRDDescription{}
	}
	return owned[0]
}

// apiFixed leaves the chart's CRDs to crdUpgrade: they are upstream's to change, and no config can bring one back.
func apiFixed(e edge) []Finding {
	was, is := describeAPI(e.from.ownAPI()), describeAPI(e.to.ownAPI())
	if was == is {
		return nil
	}
	return []Finding{e.to.csv().errorf("the operator's API is %s, but was %s in %s", is, was, e.from.Bundle.CSV.Name)}
}

func describeAPI(api v1alpha1.CRDDescription) string {
	return fmt.Sprintf("%s (%s, %s)", api.Kind, api.Name, api.Version)
}

func selectorsFixed(e edge) (found []Finding) {
	from := e.from.Bundle.CSV
	for _, old := range from.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		if !slices.ContainsFunc(e.to.Bundle.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs, func(d v1alpha1.StrategyDeploymentSpec) bool {
			return d.Name == old.Name && equality.Semantic.DeepEqual(d.Spec.Selector, old.Spec.Selector)
		}) {
			found = append(found, e.to.csv().errorf("the Deployment %s of %s is renamed, or has another selector", old.Name, from.Name))
		}
	}
	before := map[string]string{}
	for _, o := range e.from.objects() {
		if o.Selector != "" {
			before[o.String()] = o.Selector
		}
	}
	for _, o := range e.to.objects() {
		if was, existed := before[o.String()]; existed && was != o.Selector {
			found = append(found, e.to.template(o.Template, 0).errorf("the selector of %s is %s, but was %s in %s", o, o.Selector, was, from.Name))
		}
	}
	return found
}

// rbacCoversRemoved checks that the later operator may delete whatever the earlier one made.
func rbacCoversRemoved(e edge) (found []Finding) {
	held := e.to.clusterRules()
	need := func(o chart.Object, what string) {
		remove := operator.Manage(o)
		remove.Verbs = []string{"get", "delete"}
		if covered, missing := rbacvalidation.Covers(held, []rbacv1.PolicyRule{remove}); !covered {
			found = append(found, e.to.csv().errorf("an upgrade from %s must remove %s, but the operator may not %s",
				e.from.Bundle.CSV.Name, what, describePolicy(missing[0])))
		}
	}
	rendered := map[schema.GroupKind]bool{}
	for _, o := range e.from.objects() {
		if o.Hook == "" {
			rendered[o.GVK.GroupKind()] = true
			need(o, fmt.Sprintf("the %s of templates/%s", o.GVK.Kind, o.Template))
		}
	}
	for _, o := range e.from.listedKinds() {
		if !rendered[o.GVK.GroupKind()] {
			need(o, "its "+o.GVK.Kind)
		}
	}
	return found
}

// listedKinds returns a nameless object for each kind that the CSV says the operator makes in its namespace.
// That list has no groups, so each is taken from the permission to manage the kind.
func (r *Release) listedKinds() (kinds []chart.Object) {
	for _, listed := range r.ownAPI().Resources {
		for _, held := range r.clusterRules() {
			for _, group := range held.APIGroups {
				o := chart.Object{GVK: schema.GroupVersionKind{Group: group, Version: listed.Version, Kind: listed.Kind}}
				if managed, _ := rbacvalidation.Covers([]rbacv1.PolicyRule{held}, []rbacv1.PolicyRule{operator.Manage(o)}); managed {
					kinds = append(kinds, o)
				}
			}
		}
	}
	return kinds
}

// crdUpgrade gives one warning for an edge, because a change to a shared schema shows in every CRD that embeds it.
func crdUpgrade(e edge) []Finding {
	changes := slices.DeleteFunc(crds.Compare(e.from.Bundle.CRDs, e.to.Bundle.CRDs), func(c crds.Change) bool {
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
	return []Finding{e.to.manifest("/"+first.CRD+".").warnf("from %s, OLM v0 %s the upgrade and OLM v1 %s it (%s)", e.from.Bundle.CSV.Name, v0, v1, example)}
}
