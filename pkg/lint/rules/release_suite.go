package rules

import "github.com/agones-operator/agones-olm/pkg/lint/finding"

// releaseSuite lists the rules.
var releaseSuite = Suite{
	Name:  "release",
	About: "The operator's behaviour, judged from the chart. It runs only on the project's own versions.",
	Rules: []Rule{{
		Name:   "chart-adapts",
		About:  "Every transform applies, no template uses a value that changes by itself, and every profile renders.",
		Remedy: "Correct the `adapt` or `profiles` section of the config.",
		Gate:   true,
		Impact: finding.BlocksInstall,
		Check:  Always(chartAdapts),
	}, {
		Name:   "renders-stable",
		About:  "Under every profile, a second render equals the first. Otherwise the operator upgrades without end.",
		Remedy: "Make the template stable under `adapt.edits` in the config.",
		Check:  On(rendersStable),
	}, {
		Name:   "profiles-complete",
		About:  "Some profile renders each line that names a kind, image, hook or permission.",
		Remedy: "Add the value that turns it on to `profiles` in the config.",
		Check:  On(profilesComplete),
	}, {
		Name:   "rbac-covers-chart",
		About:  "The permissions cover every rendered object, all that the chart grants, and what an upgrade must delete.",
		Remedy: "Run `agones-olm generate`. A built-in role that the chart binds must be listed under `operator.bindableRoles`.",
		Impact: finding.BlocksInstall,
		Check:  Either(On(rbacCoversChart), On(rbacCoversRemoved)),
	}, {
		Name:   "rbac-narrow",
		About:  "No permission has a wildcard, `escalate`, `impersonate`, a write on CRDs, or `bind` without role names.",
		Remedy: "Narrow the chart's rule under `adapt.edits` in the config, or waive the rule for that role.",
		Check:  On(rbacNarrow),
	}, {
		Name: "images-related",
		About: "`relatedImages` is exactly the operator and the rendered images. Every image in the chart's values is rendered, " +
			"under any name.",
		Remedy: "Run `agones-olm generate`, or add the value that turns the image on to `profiles` in the config.",
		Check:  On(imagesRelated),
	}, {
		Name:   "objects-apart",
		About:  "The Helm release holds no CRD, and no object of the bundle.",
		Remedy: "Leave it to the bundle: set `crds.anywhere` in the config, or drop it under `adapt.drop`.",
		Check:  On(objectsApart),
	}, {
		Name:   "hooks-known",
		About:  "The config accepts every Helm hook.",
		Remedy: "Read the hook, then list it under `adapt.hooks` or drop it under `adapt.drop`.",
		Check:  On(hooksKnown),
	}, {
		Name:   "release-fits",
		About:  "A revision fits Helm's 1 MiB Secret.",
		Remedy: "Drop the files that no template needs under `adapt.drop` in the config.",
		Impact: finding.BlocksInstall,
		Check:  On(releaseFits),
	}, {
		Name:   "selectors-fixed",
		About:  "An upgrade keeps the operator's Deployment name, and every workload's selector.",
		Remedy: "A selector cannot change on a live object. Restore it, for the chart under `adapt.edits`.",
		Impact: finding.BlocksUpgrade,
		Check:  onEdge(selectorsFixed),
	}, {
		Name:   "fields-fixed",
		About:  "An upgrade changes no other field that is immutable, such as a StatefulSet's `volumeClaimTemplates` or a Job's pod.",
		Remedy: "Restore the field under `adapt.edits` in the config. Or waive the rule, and tell users to delete that object at this hop.",
		Impact: finding.BlocksUpgrade,
		Check:  onEdge(fieldsFixed),
	}, {
		Name:   "secrets-kept",
		About:  "Warns where an upgrade stops using one generated value and makes another, as when upstream moves a password.",
		Remedy: "If they are one password, users must give it as a value before this hop, unless the chart looks it up itself.",
		Check:  onEdge(secretsKept),
	}, {
		Name:   "api-fixed",
		About:  "An upgrade keeps the group, kind, plural and version of the operator's own resource.",
		Remedy: "Restore `api` in the config: the new operator would not see the resources that clusters have. Another API needs another `package`.",
		Impact: finding.BlocksUpgrade,
		Check:  onEdge(apiFixed),
	}, {
		Name:   "crd-upgrade",
		About:  "Warns of CRD changes that OLM v0 or v1 may refuse.",
		Remedy: "See `agones-olm diff`. Under OLM v1, this hop needs `install --waive-preflight`.",
		Check:  onEdge(crdUpgrade),
	}},
}
