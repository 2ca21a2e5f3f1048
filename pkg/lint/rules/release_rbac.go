package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	rbacvalidation "k8s.io/component-helpers/auth/rbac/validation"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

func rulesOf(permissions []v1alpha1.StrategyDeploymentPermissions) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, permission := range permissions {
		rules = append(rules, permission.Rules...)
	}
	return rules
}

func (r *Release) clusterRules() []rbacv1.PolicyRule { return rulesOf(r.install().ClusterPermissions) }

// lacking describes the first of the needed rights that the held ones do not cover, or gives nothing.
func lacking(held []rbacv1.PolicyRule, needed ...rbacv1.PolicyRule) string {
	for _, right := range needed {
		if covered, missing := rbacvalidation.Covers(bearingOn(held, right), []rbacv1.PolicyRule{right}); !covered {
			return describePolicy(missing[0])
		}
	}
	return ""
}

// bearingOn leaves out the held rules that name only other resources, since Covers is slow to pass over a rule.
func bearingOn(held []rbacv1.PolicyRule, right rbacv1.PolicyRule) []rbacv1.PolicyRule {
	mayCover := func(resource string) bool {
		return strings.HasPrefix(resource, "*") || slices.Contains(right.Resources, resource)
	}

	var bearing []rbacv1.PolicyRule
	for _, policy := range held {
		if len(policy.NonResourceURLs) > 0 || slices.ContainsFunc(policy.Resources, mayCover) {
			bearing = append(bearing, policy)
		}
	}
	return bearing
}

func describePolicy(policy rbacv1.PolicyRule) string {
	objects := slices.Concat(policy.Resources, policy.NonResourceURLs, policy.ResourceNames)
	text := strings.Join(policy.Verbs, ",") + " " + strings.Join(objects, " ")
	if len(policy.APIGroups) > 0 {
		text += " in " + cmp.Or(strings.Join(policy.APIGroups, ","), "the core group")
	}
	return text
}

func rbacCoversChart(r *Release) []finding.Finding {
	held := r.clusterRules()

	var found []finding.Finding
	for _, o := range r.Analysis.Objects {
		need := func(why string, rights ...rbacv1.PolicyRule) {
			if right := lacking(held, rights...); right != "" {
				found = append(found, r.template(o.Template).Errorf("%s, but the operator may not %s", why, right))
			}
		}

		need("the chart renders "+o.String(), operator.Manage(o))
		need(o.String()+" grants it", o.Rules...)
		need(o.String()+" is aggregated", operator.Aggregate(o)...)
		if bind, needed := operator.Bind(o, r.Analysis.Objects); needed {
			need(o.String()+" binds a role from outside the chart", bind)
		}
	}
	return found
}

// rbacCoversRemoved checks that the later operator may delete whatever the earlier one made.
func rbacCoversRemoved(e Edge) []finding.Finding {
	held := e.To.ClusterRules()
	const message = "an upgrade from %s must remove %s, but the operator may not %s"
	const remedy = "Add `{resource: %s}` to `operator.removes` in the config."
	var found []finding.Finding

	// lacks holds what is lacking for each resource, which is mostly nothing.
	lacks := map[schema.GroupResource]string{}
	for _, o := range e.From.Rendered() {
		if o.IsHook {
			continue
		}
		if _, known := lacks[o.Resource]; !known {
			lacks[o.Resource] = lackingToRemove(held, o.Resource)
		}
		if right := lacks[o.Resource]; right != "" {
			what := fmt.Sprintf("the %s of %s", o.Kind, charttree.FileOf(o.Template))
			found = append(found, e.csv().Errorf(message, e.From.Name, what, right).WithRemedy(remedy, o.Resource))
		}
	}

	for _, o := range listedKinds(e.From) {
		if right := lackingToRemove(held, o.Resource()); right != "" {
			found = append(found, e.csv().Errorf(message, e.From.Name, "its "+o.GVK.Kind, right).WithRemedy(remedy, o.Resource()))
		}
	}
	return found
}

func lackingToRemove(held []rbacv1.PolicyRule, resource schema.GroupResource) string {
	return lacking(held, rbacv1.PolicyRule{
		APIGroups: []string{resource.Group},
		Resources: []string{resource.Resource},
		Verbs:     []string{"get", "delete"},
	})
}

// listedKinds returns a nameless object for each kind that the CSV says the operator makes in its namespace.
// That list has no groups, so each is taken from the permission to manage the kind.
func listedKinds(s *bundle.Summary) []chart.Object {
	rules := s.ClusterRules()

	var kinds []chart.Object
	for _, listed := range s.API.Resources {
		ungrouped := chart.Object{GVK: schema.GroupVersionKind{Version: listed.Version, Kind: listed.Kind}}
		for _, held := range bearingOn(rules, operator.Manage(ungrouped)) {
			for _, group := range held.APIGroups {
				o := ungrouped
				o.GVK.Group = group
				if lacking([]rbacv1.PolicyRule{held}, operator.Manage(o)) == "" {
					kinds = append(kinds, o)
				}
			}
		}
	}
	return kinds
}

// rbacNarrow names the object behind each excess, since the operator must hold what the chart grants.
func rbacNarrow(r *Release) []finding.Finding {
	held := slices.Concat(r.clusterRules(), rulesOf(r.install().Permissions))

	var found []finding.Finding
	var explained []rbacv1.PolicyRule
	for _, o := range r.Analysis.Objects {
		for _, policy := range slices.Concat(o.Rules, operator.Aggregate(o)) {
			explained = append(explained, policy)
			excess := excessOf(policy)
			if excess == "" || lacking(held, policy) != "" {
				continue
			}
			f := r.template(o.Template).Errorf("the operator would hold %s: %s, for %s", excess, describePolicy(policy), o)
			f.Object = o.GVK.Kind + "/" + o.Name
			if !slices.Contains(found, f) {
				found = append(found, f)
			}
		}
	}

	for _, policy := range held {
		if !isExcessive(policy) {
			continue
		}
		_, unexplained := rbacvalidation.Covers(explained, []rbacv1.PolicyRule{policy})
		if i := slices.IndexFunc(unexplained, isExcessive); i >= 0 {
			found = append(found, r.csv().Errorf("the operator would hold %s: %s", excessOf(unexplained[i]), describePolicy(policy)))
		}
	}
	return found
}

func isExcessive(policy rbacv1.PolicyRule) bool { return excessOf(policy) != "" }

// excessOf names what makes a permission too broad, or gives nothing.
func excessOf(policy rbacv1.PolicyRule) string {
	allows := func(verbs ...string) bool {
		return slices.ContainsFunc(policy.Verbs, func(verb string) bool { return slices.Contains(verbs, verb) })
	}
	words := slices.Concat(policy.APIGroups, policy.Resources, policy.Verbs, policy.NonResourceURLs)
	hasWildcard := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "*") })
	onCRDs := slices.Contains(policy.Resources, "customresourcedefinitions")

	switch {
	case hasWildcard:
		return "a wildcard"
	case allows("escalate", "impersonate"):
		return "a right to gain more rights"
	case allows("bind") && len(policy.ResourceNames) == 0:
		return "a right to bind any role"
	case onCRDs && allows("create", "update", "patch", "delete", "deletecollection"):
		return "a right to write CRDs"
	}
	return ""
}
