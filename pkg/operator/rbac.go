package operator

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Manage returns the rule that lets the controller make, watch and remove objects of o's kind.
func Manage(o chart.Object) rbacv1.PolicyRule {
	resource := o.Resource()
	return rule(resource.Group, resource.Resource, "create", "delete", "get", "list", "patch", "update", "watch")
}

// Aggregate returns the rule that is needed to write an aggregated ClusterRole, since Kubernetes cannot tell what it
// will come to grant. The name narrows it, because the controller creates such a role under its URL.
func Aggregate(role chart.Object) []rbacv1.PolicyRule {
	if !role.Aggregates {
		return nil
	}
	escalate := rule(rbacv1.GroupName, "clusterroles", "escalate")
	escalate.ResourceNames = []string{role.Name}
	return []rbacv1.PolicyRule{escalate}
}

// Bind returns the rule that a binding needs if its role is not one of the chart's own, or is aggregated.
func Bind(binding chart.Object, all []chart.Object) (rbacv1.PolicyRule, bool) {
	role := binding.RoleRef
	if role == nil {
		return rbacv1.PolicyRule{}, false
	}
	if own, found := roleOf(binding, all); found && !own.Aggregates {
		return rbacv1.PolicyRule{}, false
	}
	bind := rule(rbacv1.GroupName, strings.ToLower(role.Kind)+"s", "bind")
	bind.ResourceNames = []string{role.Name}
	return bind, true
}

func roleOf(binding chart.Object, all []chart.Object) (chart.Object, bool) {
	for _, o := range all {
		if o.GVK.Kind == binding.RoleRef.Kind && o.Name == binding.RoleRef.Name {
			return o, true
		}
	}
	return chart.Object{}, false
}

func mayBind(binding chart.Object, all []chart.Object, cfg *config.Config) bool {
	_, isOwn := roleOf(binding, all)
	return isOwn || slices.Contains(cfg.Operator.BindableRoles, binding.RoleRef.Name)
}

// ClusterRules returns what the operator needs to install a chart. It holds every permission that the chart
// grants, so it needs "escalate" only for aggregated roles.
func ClusterRules(analysis *chart.Analysis, crds []crd.CRD, v version.Version, cfg *config.Config) []rbacv1.PolicyRule {
	api := cfg.API
	rules := []rbacv1.PolicyRule{
		rule(api.Group, api.Plural, "get", "list", "patch", "update", "watch"),
		rule(api.Group, api.Plural+"/status", "get", "patch", "update"),
		// Helm stores revisions in Secrets.
		rule("", "secrets", "create", "delete", "get", "list", "patch", "update", "watch"),
		// Each release of a first-generation operator has a ConfigMap of its own, which goes with the upgrade.
		rule("", "configmaps", "delete", "get"),
		rule("", "events", "create", "patch"),
		rule("events.k8s.io", "events", "create", "patch"),
		// An autoscaler keeps the replicas that it sets, and an old CA stays until the pods that show it have gone.
		rule("autoscaling", "horizontalpodautoscalers", "list"),
		rule("", "pods", "list"),
		rule("", "services", "get"),
		// The metrics endpoint checks its callers.
		rule("authentication.k8s.io", "tokenreviews", "create"),
		rule("authorization.k8s.io", "subjectaccessreviews", "create"),
	}
	for _, resource := range []string{"validatingadmissionpolicies", "validatingadmissionpolicybindings"} {
		ownPolicy := rule("admissionregistration.k8s.io", resource, "create", "delete", "get", "patch")
		ownPolicy.ResourceNames = []string{cfg.Package}
		rules = append(rules, ownPolicy)
	}
	// What users' pods need stays while there are objects of these kinds.
	for _, c := range crds {
		resource, group, _ := strings.Cut(c.Name, ".")
		rules = append(rules, rule(group, resource, "list"))
	}
	for _, o := range analysis.Objects {
		rules = append(rules, Manage(o))
		rules = append(rules, o.Rules...)
		rules = append(rules, Aggregate(o)...)
		if bind, needed := Bind(o, analysis.Objects); needed && mayBind(o, analysis.Objects, cfg) {
			rules = append(rules, bind)
		}
	}
	for _, removal := range cfg.Operator.Removes {
		if removal.Versions.Spans(v.Upstream()) {
			resource, group, _ := strings.Cut(removal.Resource, ".")
			rules = append(rules, rule(group, resource, "delete", "get"))
		}
	}

	for lookup := range analysis.Lookups {
		verb := "get"
		if lookup.List {
			verb = "list"
		}
		rules = append(rules, rule(lookup.Resource.Group, lookup.Resource.Resource, verb))
	}
	return compact(rules)
}

// NamespaceRules returns what leader election needs, and lets the operator see which version OLM has waiting.
func NamespaceRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rule("coordination.k8s.io", "leases", "create", "get", "update"),
		rule("operators.coreos.com", "clusterserviceversions", "list"),
	}
}

func rule(group, resource string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: verbs}
}

// target is the smallest thing that a verb can be granted on: a URL, or a resource with at most one name.
type target struct{ url, group, name, resource string }

func (t target) compare(other target) int {
	return cmp.Or(
		cmp.Compare(t.url, other.url),
		cmp.Compare(t.group, other.group),
		cmp.Compare(t.name, other.name),
		cmp.Compare(t.resource, other.resource),
	)
}

func targetsOf(r rbacv1.PolicyRule) []target {
	var targets []target
	for _, url := range r.NonResourceURLs {
		targets = append(targets, target{url: url})
	}

	names := r.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	for _, group := range r.APIGroups {
		for _, resource := range r.Resources {
			for _, name := range names {
				targets = append(targets, target{group: group, name: name, resource: resource})
			}
		}
	}
	return targets
}

// compact gives the same permissions in a fixed order, with one rule for the resources of a group that share their verbs.
func compact(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	granted := map[target][]string{}
	for _, r := range rules {
		for _, t := range targetsOf(r) {
			granted[t] = append(granted[t], r.Verbs...)
		}
	}

	var out []rbacv1.PolicyRule
	for _, t := range slices.SortedFunc(maps.Keys(granted), target.compare) {
		verbs := slices.Compact(slices.Sorted(slices.Values(granted[t])))
		if t.url != "" {
			out = append(out, rbacv1.PolicyRule{NonResourceURLs: []string{t.url}, Verbs: verbs})
			continue
		}

		next := rule(t.group, t.resource, verbs...)
		if t.name != "" {
			next.ResourceNames = []string{t.name}
		}
		same := slices.IndexFunc(out, func(r rbacv1.PolicyRule) bool {
			return slices.Equal(r.APIGroups, next.APIGroups) && slices.Equal(r.ResourceNames, next.ResourceNames) && slices.Equal(r.Verbs, next.Verbs)
		})
		if same >= 0 {
			out[same].Resources = append(out[same].Resources, t.resource)
		} else {
			out = append(out, next)
		}
	}
	return out
}
