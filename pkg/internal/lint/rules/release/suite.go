// Package release holds the rules that compare one of the project's own bundles with its chart, and with the version before.
package release

import "github.com/agones-operator/agones-olm/pkg/internal/lint/rule"

// Suite lists the rules.
var Suite = rule.Suite{
	Name:  "release",
	About: "What can be known without a cluster of how the operator will behave. It needs the chart, so it runs only on the project's own versions.",
	Rules: []rule.Rule{{
		Name:   "chart-adapts",
		About:  "Every transform in the config applies to the chart, no template uses a value that changes by itself, and every profile renders.",
		Remedy: "Correct the `adapt` or `profiles` section of the config.",
		Gate:   true,
		Check:  rule.Always(chartAdapts),
	}, {
		Name:   "renders-stable",
		About:  "Under every profile, a second render as an upgrade equals the first. Otherwise the operator upgrades without end.",
		Remedy: "Make the template stable under `adapt.edits` in the config.",
		Check:  rule.On(rendersStable),
	}, {
		Name:   "profiles-complete",
		About:  "Some profile renders every line of the chart that names a kind, an image, a hook or a permission.",
		Remedy: "Add the value that turns it on to `profiles` in the config.",
		Check:  rule.On(profilesComplete),
	}, {
		Name:   "rbac-covers-chart",
		About:  "The CSV's permissions cover every rendered object, every rule that the chart grants, and what the version before leaves to delete.",
		Remedy: "Run `agones-olm generate`. A built-in role that the chart binds must be listed under `operator.bindableRoles`.",
		Check:  rule.Either(rule.On(rbacCoversChart), rule.On(rbacCoversRemoved)),
	}, {
		Name:   "rbac-narrow",
		About:  "The CSV's permissions have no wildcard, no `escalate` or `impersonate`, no write on CRDs, and `bind` only on named roles.",
		Remedy: "Narrow the chart's rule under `adapt.edits` in the config.",
		Check:  rule.On(rbacNarrow),
	}, {
		Name:   "images-related",
		About:  "`relatedImages` holds exactly the operator and the images that the chart renders, and those include every image in the chart's values.",
		Remedy: "Run `agones-olm generate`, or add the value that turns the image on to `profiles` in the config.",
		Check:  rule.On(imagesRelated),
	}, {
		Name:   "objects-apart",
		About:  "No object is in both the bundle and the Helm release, and the release holds no CRD.",
		Remedy: "Leave it to the bundle: move the template under `crds.templates`, or drop it under `adapt.drop`.",
		Check:  rule.On(objectsApart),
	}, {
		Name:   "hooks-known",
		About:  "Every Helm hook is one that the config accepts.",
		Remedy: "Read the hook, then list it under `adapt.hooks` or drop it under `adapt.drop`.",
		Check:  rule.On(hooksKnown),
	}, {
		Name:   "release-fits",
		About:  "Chart and manifest fit in the 1 MiB Secret in which Helm stores a revision.",
		Remedy: "Drop the files that no template needs under `adapt.drop` in the config.",
		Check:  rule.On(releaseFits),
	}, {
		Name:   "selectors-fixed",
		About:  "The operator's Deployment keeps its name and selector, and the chart's workloads their selectors, from the version before.",
		Remedy: "A selector cannot change on a live object. Restore it, for the chart under `adapt.edits`.",
		Check:  onEdge(selectorsFixed),
	}, {
		Name:   "api-fixed",
		About:  "The operator's own resource keeps its group, kind, plural and version from the version before.",
		Remedy: "Restore `api` in the config: the new operator would not see the resources that clusters have. Another API needs another `package`.",
		Check:  onEdge(apiFixed),
	}, {
		Name:   "crd-upgrade",
		About:  "Warns of CRD changes from the version before that OLM v0 or OLM v1's preflight would refuse.",
		Remedy: "See `agones-olm diff`. Under OLM v1, users must set `crdUpgradeSafety.enforcement: None` for this hop.",
		Check:  onEdge(crdUpgrade),
	}},
}
