package check

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	rbacvalidation "k8s.io/component-helpers/auth/rbac/validation"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

func (r *Release) clusterRules() (rules []rbacv1.PolicyRule) {
	for _, permission := range r.Bundle.CSV.Spec.InstallStrategy.StrategySpec.ClusterPermissions {
		rules = append(rules, permission.Rules...)
	}
	return rules
}

func rbacCoversChart(r *Release) (found []Finding) {
	held := r.clusterRules()
	need := func(at place, why string, rules ...rbacv1.PolicyRule) {
		if covered, missing := rbacvalidation.Covers(held, rules); !covered {
			found = append(found, at.errorf("%s, but the operator may not %s", why, describePolicy(missing[0])))
		}
	}
	for _, o := range r.Analysis.Objects {
		at := r.template(o.Template, 0)
		need(at, "the chart renders "+o.String(), operator.Manage(o))
		need(at, o.String()+" grants it", o.Rules...)
		if bind, needed := operator.Bind(o, r.Analysis.Objects); needed {
			need(at, o.String()+" binds a role from outside the chart", bind)
		}
	}
	return found
}

func rbacNarrow(r *Release) (found []Finding) {
	rules := r.clusterRules()
	for _, permission := range r.Bundle.CSV.Spec.InstallStrategy.StrategySpec.Permissions {
		rules = append(rules, permission.Rules...)
	}
	for _, rule := range rules {
		fault := tooBroad(rule)
		if fault == "" {
			continue
		}
		at := r.csv()
		if i := slices.IndexFunc(r.Analysis.Objects, func(o chart.Object) bool {
			return slices.ContainsFunc(o.Rules, func(granted rbacv1.PolicyRule) bool { return tooBroad(granted) == fault })
		}); i >= 0 {
			at = r.template(r.Analysis.Objects[i].Template, 0)
		}
		found = append(found, at.errorf("the operator would hold %s: %s", fault, describePolicy(rule)))
	}
	return found
}

func tooBroad(rule rbacv1.PolicyRule) string {
	has := func(verbs ...string) bool {
		return slices.ContainsFunc(rule.Verbs, func(verb string) bool { return slices.Contains(verbs, verb) })
	}
	switch {
	case strings.Contains(strings.Join(slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs, rule.NonResourceURLs), ""), "*"):
		return "a wildcard"
	case has("escalate", "impersonate"):
		return "a right to gain more rights"
	case has("bind") && len(rule.ResourceNames) == 0:
		return "a right to bind any role"
	case slices.Contains(rule.Resources, "customresourcedefinitions") && has("create", "update", "patch", "delete", "deletecollection"):
		return "a right to write CRDs"
	}
	return ""
}

func describePolicy(rule rbacv1.PolicyRule) string {
	text := strings.Join(rule.Verbs, ",") + " " + strings.Join(slices.Concat(rule.Resources, rule.NonResourceURLs, rule.ResourceNames), " ")
	if len(rule.APIGroups) > 0 {
		text += " in " + cmp.Or(strings.Join(rule.APIGroups, ","), "the core group")
	}
	return text
}
