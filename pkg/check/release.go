package check

import (
	"path"
	"slices"
	"strings"

	olmbundle "github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
)

// Release is one of the project's own versions: what its chart renders, beside its bundle.
type Release struct {
	// Dir is the bundle's folder, and Archive the vendored chart, as findings name them.
	Dir, Archive string
	Config       *config.Config
	// Err says why the chart could not be adapted or rendered. The fields below it are then unset.
	Err      error
	Analysis *chart.Analysis
	Bundle   *olmbundle.Bundle
	// Previous is the release that clusters upgrade from, if there is one.
	Previous *Release
}

// Release runs the release suite.
func (c *Checker) Release(r *Release) Report { return c.run(r) }

// Edge runs only the rules about the upgrade from one release to another. Where a release has no Analysis,
// as when only its published bundle is known, they check what the bundle shows. Previous is ignored.
func (c *Checker) Edge(from, to *Release) Report { return c.run(edge{from, to}) }

const chartAdaptsRule = "chart-adapts"

var releaseSuite = suite{
	name:  "release",
	about: "What can be known without a cluster of how the operator will behave. It needs the chart, so it runs only on the project's own versions.",
	rules: []rule{
		{
			name: chartAdaptsRule, gate: true, probe: on(chartAdapts),
			about:  "Every transform in the config applies to the chart, no template uses a value that changes by itself, and every profile renders.",
			remedy: "Correct the `adapt` or `profiles` section of the config.",
		},
		{
			name: "renders-stable", probe: on(rendersStable),
			about:  "Under every profile, a second render as an upgrade equals the first. Otherwise the operator upgrades without end.",
			remedy: "Make the template stable under `adapt.edits` in the config.",
		},
		{
			name: "profiles-complete", probe: on(profilesComplete),
			about:  "Some profile renders every line of the chart that names a kind, an image, a hook or a permission.",
			remedy: "Add the value that turns it on to `profiles` in the config.",
		},
		{
			name: "rbac-covers-chart", probe: onEdge(rbacCoversRemoved, rbacCoversChart),
			about:  "The CSV's permissions cover every rendered object, every rule that the chart grants, and what the version before leaves to delete.",
			remedy: "Run `agones-olm generate`. A built-in role that the chart binds must be listed under `operator.bindableRoles`.",
		},
		{
			name: "rbac-narrow", probe: on(rbacNarrow),
			about:  "The CSV's permissions have no wildcard, no `escalate` or `impersonate`, no write on CRDs, and `bind` only on named roles.",
			remedy: "Narrow the chart's rule under `adapt.edits` in the config.",
		},
		{
			name: "images-related", probe: on(imagesRelated),
			about:  "`relatedImages` holds exactly the operator and the images that the chart renders, and those include every image in the chart's values.",
			remedy: "Run `agones-olm generate`, or add the value that turns the image on to `profiles` in the config.",
		},
		{
			name: "objects-apart", probe: on(objectsApart),
			about:  "No object is in both the bundle and the Helm release, and the release holds no CRD.",
			remedy: "Leave it to the bundle: move the template under `crds.templates`, or drop it under `adapt.drop`.",
		},
		{
			name: "hooks-known", probe: on(hooksKnown),
			about:  "Every Helm hook is one that the config accepts.",
			remedy: "Read the hook, then list it under `adapt.hooks` or drop it under `adapt.drop`.",
		},
		{
			name: "release-fits", probe: on(releaseFits),
			about:  "Chart and manifest fit in the 1 MiB Secret in which Helm stores a revision.",
			remedy: "Drop the files that no template needs under `adapt.drop` in the config.",
		},
		{
			name: "selectors-fixed", probe: onEdge(selectorsFixed),
			about:  "The operator's Deployment keeps its name and selector, and the chart's workloads their selectors, from the version before.",
			remedy: "A selector cannot change on a live object. Restore it, for the chart under `adapt.edits`.",
		},
		{
			name: "api-fixed", probe: onEdge(apiFixed),
			about:  "The operator's own resource keeps its group, kind, plural and version from the version before.",
			remedy: "Restore `api` in the config: the new operator would not see the resources that clusters have. Another API needs another `package`.",
		},
		{
			name: "crd-upgrade", probe: onEdge(crdUpgrade),
			about:  "Warns of CRD changes from the version before that OLM v0 or OLM v1's preflight would refuse.",
			remedy: "See `agones-olm diff`. Under OLM v1, users must set `crdUpgradeSafety.enforcement: None` for this hop.",
		},
	},
}

func (r *Release) origin() place { return place{file: r.Archive} }

func (r *Release) supports(each rule) bool { return r.Err == nil || each.name == chartAdaptsRule }

func (r *Release) template(name string, line int) place {
	return place{path.Join(r.Archive, "templates", name), line}
}

// manifest names the bundle's file whose name has the given part.
func (r *Release) manifest(part string) place {
	names := r.Bundle.Files.Names()
	if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, part) }); i >= 0 {
		return place{file: shown(r.Dir, names[i])}
	}
	return place{file: r.Dir}
}

func (r *Release) csv() place { return r.manifest(".clusterserviceversion.") }
