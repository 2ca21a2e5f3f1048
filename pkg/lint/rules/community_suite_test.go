package rules_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

const (
	csv110 = "widgets.v1.1.0"
	csv120 = "widgets.v1.2.0"

	releaseConfig edit.File = "1.2.0/release-config.yaml"
)

var withoutCatalogs = edit.CI.Put("reviewers: [example]\nupdateGraph: replaces-mode\n")

func replacing(name string) edit.Edit { return edit.InSpec("replaces: " + name) }

func TestEachCommunityCaseBreaksOnlyItsRule(t *testing.T) {
	linttest.RunCases(t, "community", linttest.OnOperator, communityCases)
}

var communityCases = []linttest.Case{{
	Rule: "check_bundle_images_in_fbc",
	Says: "is not under quay.io/",
	Line: "image:",
	Edit: edit.Catalog.Swap("quay.io/openshift-community-operators", "example.com"),
	On:   linttest.OnCatalog,
}, {
	Rule: "check_olm_bundle_object_in_fbc",
	Says: "OpenShift 4.17",
	Line: "olm.bundle.object",
	Edit: edit.All(edit.Embedding(`{"kind":"Service"}`), edit.Catalog.MoveTo("v4.17/widgets/catalog.yaml")),
	On:   linttest.OnCatalog,
}, {
	Rule: "check_olm_bundle_object_in_fbc",
	Says: "OpenShift 5.0",
	Line: "olm.bundle.object",
	Edit: edit.All(edit.Embedding(`{"kind":"Service"}`), edit.Catalog.MoveTo("v5.0/widgets/catalog.yaml")),
	On:   linttest.OnCatalog,
}, {
	Rule: "check_operator_name",
	Says: `starts with "gears"`,
	Line: "name: gears",
	Edit: linttest.Version("1.2.0", edit.CSV.Swap("widgets.v", "gears.v")),
}, {
	Rule: "check_operator_name",
	Says: `the operator's folder is "widgets"`,
	Line: "package.v1",
	Edit: linttest.Version(
		"1.2.0",
		edit.CSV.Swap("widgets.v", "gears.v"),
		edit.Annotations.Swap("widgets", "gears"),
	),
}, {
	Rule: "check_operator_name",
	Says: "in the other bundles",
	Line: "package.v1",
	Edit: linttest.Version("1.3.0", edit.Annotations.Swap("widgets", "gears")),
}, {
	Rule: "check_operator_version_directory_name",
	Says: "folder is 1.2.0",
	Line: "version: 1.2.1",
	Edit: linttest.Version("1.2.0", edit.CSV.Swap("version: 1.2.0", "version: 1.2.1")),
}, {
	Rule: "check_network_policy_presence",
	Says: "NetworkPolicy",
	Line: "kind:",
	Edit: linttest.Version("1.2.0", edit.Object("networking.k8s.io/v1", "NetworkPolicy", "")),
}, {
	Rule: "check_validate_schema_bundle_release_config",
	Says: `"channels" is not allowed`,
	Line: "channels: [fast]",
	Edit: releaseConfig.Put(
		"channels: [fast]\ncatalog_templates: [{template_name: basic.yaml, channels: [stable]}]\n",
	),
}, {
	Rule: "check_validate_schema_bundle_release_config",
	Says: "needs template_name, and channels",
	Line: "basic",
	Edit: releaseConfig.Put("catalog_templates: [{template_name: basic.yaml}]\n"),
}, {
	Rule: "check_bundle_release_config",
	Says: `"other.yaml" is not in`,
	Line: "other",
	Edit: releaseConfig.Put("catalog_templates: [{template_name: other.yaml, channels: [stable]}]\n"),
}, {
	Rule: "check_bundle_release_config",
	Says: `no channel "stable"`,
	Line: "semver",
	Edit: releaseConfig.Put("catalog_templates: [{template_name: semver.yaml, channels: [stable]}]\n"),
}, {
	Rule: "check_bundle_release_config",
	Says: "does not turn on",
	Line: "basic",
	Edit: edit.All(
		withoutCatalogs,
		releaseConfig.Put("catalog_templates: [{template_name: basic.yaml, channels: [stable]}]\n"),
	),
}, {
	Rule: "check_schema_operator_ci_config",
	Says: "catalog_names with",
	Line: "catalogs_names",
	Edit: edit.CI.Swap("catalog_names", "catalogs_names"),
}, {
	Rule: "check_schema_operator_ci_config",
	Says: "at least one GitHub user",
	Line: "reviewers",
	Edit: edit.CI.Swap("[example]", "[]"),
}, {
	Rule: "check_schema_operator_ci_config",
	Says: `the nearest is "catalog_mapping"`,
	Line: "catalog_map",
	Edit: edit.CI.Swap("catalog_mapping", "catalog_map"),
}, {
	Rule: "check_catalog_usage_ci_config",
	Says: "made from both",
	Line: "semver.yaml",
	Edit: edit.CI.Swap("v4.18", "v4.17"),
}, {
	Rule: "check_osdk_bundle_validate_operatorhub",
	Says: `"Games"`,
	Line: "categories",
	Edit: linttest.Version("1.2.0", edit.CSV.Swap("Application Runtime", "Games")),
}, {
	Rule: "check_osdk_bundle_validate_operator_framework",
	Says: "removed in v1.25",
	Line: "v1beta1",
	Edit: linttest.Version(
		"1.2.0",
		edit.CSV.Swap("1.30.0", "1.20.0"),
		edit.Object("policy/v1beta1", "PodDisruptionBudget", ""),
	),
}, {
	Rule: "check_required_fields",
	Says: "spec.icon must be",
	Line: "icon:",
	Edit: linttest.Version("1.2.0", edit.CSV.Swap("PHN2Zy8+", "not base64!")),
}, {
	Rule:     "check_required_fields",
	Severity: finding.Warning,
	Says:     "annotation support",
	Line:     "annotations:",
	Edit:     linttest.Version("1.2.0", edit.CSV.Swap("    support: Example\n", "")),
}, {
	Rule: "check_replaces_availability",
	Says: "not in the operator's folder",
	Line: "replaces:",
	Edit: edit.All(withoutCatalogs, linttest.Version("1.2.0", replacing(csv110))),
}, {
	Rule: "check_replaces_availability",
	Says: "only on 4.17 to 4.18",
	Line: "replaces:",
	Edit: edit.All(
		withoutCatalogs,
		linttest.Version("1.2.0", replacing(csv110)),
		linttest.Version("1.1.0", edit.Annotations.Swap("v4.17", "v4.17-v4.18")),
	),
}, {
	Rule: "check_dangling_bundles",
	Says: "replaces or skips " + csv110,
	Line: csv110,
	Edit: edit.All(withoutCatalogs, linttest.Version("1.1.0")),
}, {
	Rule: "check_upgrade_graph_loop",
	Says: "lead back to it",
	Line: "replaces: " + csv120,
	Edit: edit.All(
		withoutCatalogs,
		linttest.Version("1.2.0", replacing(csv110)),
		linttest.Version("1.1.0", replacing(csv120)),
	),
}, {
	Rule: "check_api_version_constraints",
	Says: "Kubernetes 1.29.0 is below",
	Line: "v4.16",
	Edit: edit.All(withoutCatalogs, linttest.Version("1.2.0", edit.Annotations.Swap("v4.17", "v4.16"))),
}, {
	Rule: "check_api_version_constraints",
	Says: "is not set",
	Line: "annotations:",
	Edit: edit.All(withoutCatalogs, linttest.Version("1.2.0", edit.Annotations.CutFrom("  com.redhat"))),
}, {
	Rule: "check_operator_name_unique",
	Says: `starts with "gears"`,
	Line: "gears",
	Edit: edit.All(
		edit.CI.Put("reviewers: [example]\nupdateGraph: semver-mode\n"),
		linttest.Version("1.0.0"),
		linttest.Version("1.1.0", edit.CSV.Swap("widgets.v", "gears.v")),
	),
}, {
	Rule: "check_ci_upgrade_graph",
	Says: `not "newest"`,
	Line: "updateGraph",
	Edit: edit.All(withoutCatalogs, edit.CI.Swap("replaces-mode", "newest")),
}, {
	Rule:     "check_using_fbc",
	Severity: finding.Warning,
	Says:     "does not use",
	Line:     "reviewers",
	Edit:     withoutCatalogs,
}, {
	Rule:     "feature-annotations",
	Severity: finding.Warning,
	Says:     "true or false: proxy-aware",
	Line:     "annotations:",
	Edit:     linttest.Version("1.2.0", edit.CSV.Swap(`aware: "false"`, "aware: maybe")),
}, {
	Rule:     "yamllint",
	Severity: finding.Warning,
	Says:     "trailing-spaces",
	Line:     "Service",
	Edit:     linttest.Version("1.2.0", edit.Service.Swap("Service", "Service ")),
}}
