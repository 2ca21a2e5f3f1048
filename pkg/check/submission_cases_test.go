package check

const (
	fbcCI = `reviewers: [example]
fbc:
  enabled: true
  catalog_mapping:
  - {template_name: basic.yaml, type: olm.template.basic, catalog_names: [v4.17]}
  - {template_name: semver.yaml, type: olm.semver, catalog_names: [v4.18]}
`
	releaseConfigPath = "1.2.0/" + releaseConfigFile
)

var withoutCatalogs = put(ciFile, "reviewers: [example]\nupdateGraph: replaces-mode\n")

func replacing(name string) edit { return inSpec("replaces: " + name) }

var submissionCases = []ruleCase{
	{"check_operator_name", Error, `starts with "gears"`, "name: gears", versionOf("1.2.0", swap(csvPath, "widgets.v", "gears.v"))},
	{"check_operator_name", Error, `the operator's folder is "widgets"`, "package.v1", versionOf("1.2.0", swap(csvPath, "widgets.v", "gears.v"), swap(annotationsPath, "widgets", "gears"))},
	{"check_operator_name", Error, "in the other bundles", "package.v1", versionOf("1.3.0", swap(annotationsPath, "widgets", "gears"))},
	{"check_operator_version_directory_name", Error, "folder is 1.2.0", "version: 1.2.1", versionOf("1.2.0", swap(csvPath, "version: 1.2.0", "version: 1.2.1"))},
	{"check_network_policy_presence", Error, "NetworkPolicy", "kind:", versionOf("1.2.0", object("networking.k8s.io/v1", "NetworkPolicy", ""))},
	{"check_validate_schema_bundle_release_config", Error, `"channels" is not allowed`, "channels: [fast]",
		put(releaseConfigPath, "channels: [fast]\ncatalog_templates: [{template_name: basic.yaml, channels: [stable]}]\n")},
	{"check_validate_schema_bundle_release_config", Error, "needs template_name, and channels", "basic", put(releaseConfigPath, "catalog_templates: [{template_name: basic.yaml}]\n")},
	{"check_bundle_release_config", Error, `"other.yaml" is not in`, "other", put(releaseConfigPath, "catalog_templates: [{template_name: other.yaml, channels: [stable]}]\n")},
	{"check_bundle_release_config", Error, `no channel "stable"`, "semver", put(releaseConfigPath, "catalog_templates: [{template_name: semver.yaml, channels: [stable]}]\n")},
	{"check_bundle_release_config", Error, "does not turn on", "basic",
		all(withoutCatalogs, put(releaseConfigPath, "catalog_templates: [{template_name: basic.yaml, channels: [stable]}]\n"))},
	{"check_schema_operator_ci_config", Error, "catalog_names with", "catalogs_names", swap(ciFile, "catalog_names", "catalogs_names")},
	{"check_schema_operator_ci_config", Error, "at least one GitHub user", "reviewers", swap(ciFile, "[example]", "[]")},
	{"check_schema_operator_ci_config", Error, `the nearest is "catalog_mapping"`, "catalog_map", swap(ciFile, "catalog_mapping", "catalog_map")},
	{"check_catalog_usage_ci_config", Error, "made from both", "semver.yaml", swap(ciFile, "v4.18", "v4.17")},
	{"check_osdk_bundle_validate_operatorhub", Error, `"Games"`, "categories", versionOf("1.2.0", swap(csvPath, "Application Runtime", "Games"))},
	{"check_osdk_bundle_validate_operator_framework", Error, "removed in v1.25", "v1beta1",
		versionOf("1.2.0", swap(csvPath, "1.30.0", "1.20.0"), object("policy/v1beta1", "PodDisruptionBudget", ""))},
	{"check_required_fields", Error, "spec.icon must be", "icon:", versionOf("1.2.0", swap(csvPath, "PHN2Zy8+", "not base64!"))},
	{"check_required_fields", Warning, "annotation support", "annotations:", versionOf("1.2.0", swap(csvPath, "    support: Example\n", ""))},
	{"check_replaces_availability", Error, "not in the operator's folder", "replaces:", all(withoutCatalogs, versionOf("1.2.0", replacing(v110)))},
	{"check_replaces_availability", Error, "only on 4.17 to 4.18", "replaces:",
		all(withoutCatalogs, versionOf("1.2.0", replacing(v110)), versionOf("1.1.0", swap(annotationsPath, "v4.17", "v4.17-v4.18")))},
	{"check_dangling_bundles", Error, "replaces or skips " + v110, v110, all(withoutCatalogs, versionOf("1.1.0"))},
	{"check_upgrade_graph_loop", Error, "lead back to it", "replaces: " + v120,
		all(withoutCatalogs, versionOf("1.2.0", replacing(v110)), versionOf("1.1.0", replacing(v120)))},
	{"check_api_version_constraints", Error, "Kubernetes 1.29.0 is below", "v4.16", all(withoutCatalogs, versionOf("1.2.0", swap(annotationsPath, "v4.17", "v4.16")))},
	{"check_api_version_constraints", Error, "is not set", "annotations:", all(withoutCatalogs, versionOf("1.2.0", cutFrom(annotationsPath, "  com.redhat")))},
	{"check_operator_name_unique", Error, `starts with "gears"`, "gears",
		all(put(ciFile, "reviewers: [example]\nupdateGraph: semver-mode\n"), versionOf("1.0.0"), versionOf("1.1.0", swap(csvPath, "widgets.v", "gears.v")))},
	{"check_ci_upgrade_graph", Error, `not "newest"`, "updateGraph", all(withoutCatalogs, swap(ciFile, "replaces-mode", "newest"))},
	{"check_using_fbc", Warning, "does not use", "reviewers", withoutCatalogs},
	{"feature-annotations", Warning, "true or false: proxy-aware", "annotations:", versionOf("1.2.0", swap(csvPath, `aware: "false"`, "aware: maybe"))},
	{"yamllint", Warning, "trailing-spaces", "Service", versionOf("1.2.0", swap(servicePath, "Service", "Service "))},
}
