//go:build real

package harness

import (
	"os"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// breakRules takes every permission on a resource away, when breakVar is "permission:RESOURCE".
// That shows whether the tests notice a permission that the bundle lacks.
func breakRules(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	resource, broken := strings.CutPrefix(os.Getenv(breakVar), "permission:")
	if !broken {
		return rules
	}

	var left []rbacv1.PolicyRule
	for _, rule := range rules {
		rule.Resources = slices.DeleteFunc(slices.Clone(rule.Resources), func(r string) bool { return r == resource })
		if len(rule.Resources)+len(rule.NonResourceURLs) > 0 {
			left = append(left, rule)
		}
	}
	return left
}
