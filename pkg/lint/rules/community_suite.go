package rules

// communitySuite lists the rules.
var communitySuite = Suite{
	Name: "community",
	About: "The OpenShift community repository's static checks. Those on `ci.yaml` or several bundles need an " +
		"`operators/PACKAGE` folder. `fbc.enabled` turns off those marked (no FBC).",
	Optional: true,
	Rules: []Rule{{
		Name:   "check_operator_name",
		About:  "The package, the CSV's name up to its first dot and the operator's folder agree, across bundles too.",
		Remedy: "Use one name for all three. Beside earlier bundles in operators/PACKAGE, a difference that they share is only a warning.",
		Check:  Either(On(checkLoneOperatorName), On(checkOperatorName)),
	}, {
		Name:   "check_operator_version_directory_name",
		About:  "A bundle's folder is named after `spec.version`.",
		Remedy: "Rename the folder.",
		Check:  On(checkVersionFolder),
	}, {
		Name:   "check_network_policy_presence",
		About:  "The bundle holds no NetworkPolicy.",
		Remedy: "Let the operator create it.",
		Check:  On(checkNoNetworkPolicy),
	}, {
		Name:   "check_validate_schema_bundle_release_config",
		About:  "`release-config.yaml` fits its schema.",
		Remedy: "Give catalog_templates, each with template_name and channels.",
		Check:  On(checkReleaseConfigSchema),
	}, {
		Name:   "check_bundle_release_config",
		About:  "`release-config.yaml` comes with FBC, and names only `ci.yaml`'s templates and their possible channels.",
		Remedy: "Add the template to fbc.catalog_mapping.",
		Check:  On(checkReleaseConfig),
	}, {
		Name:   "check_schema_operator_ci_config",
		About:  "`ci.yaml` fits its schema.",
		Remedy: "Correct that key.",
		Check:  On(checkCISchema),
	}, {
		Name:   "check_catalog_usage_ci_config",
		About:  "Each catalog is made from one template.",
		Remedy: "List the catalog under one template.",
		Check:  On(checkCatalogUsage),
	}, {
		Name:   "check_bundle_images_in_fbc",
		About:  "Bundle images are in the community's registries.",
		Remedy: "Submit the bundle's folder first: the pipeline builds the image that the catalog must name.",
		Check:  On(checkBundleImages),
	}, {
		Name:   "check_olm_bundle_object_in_fbc",
		About:  "Catalogs from `v4.17` on have no `olm.bundle.object`.",
		Remedy: "Render it with --migrate-level=bundle-object-to-csv-metadata.",
		Check:  On(checkNoBundleObjects),
	}, {
		Name:   "check_osdk_bundle_validate_operatorhub",
		About:  "`operatorhubv2`, `capabilities` and `categories` pass.",
		Remedy: "Correct that field of the CSV.",
		Check:  On(checkForOperatorHub),
	}, {
		Name:   "check_osdk_bundle_validate_operator_framework",
		About:  "`bundle` and `good-practices` pass, and the newest OpenShift offered has every API used.",
		Remedy: "Move to the newer API, or end com.redhat.openshift.versions at a release that has the old one.",
		Check:  On(checkForOperatorFramework),
	}, {
		Name:   "check_required_fields",
		About:  "The CSV has a display name, description, icon, version, maintainers, provider and links. Warns of missing keywords and listing annotations.",
		Remedy: "Fill it in: the console's listing shows it.",
		Check:  On(checkRequiredFields),
	}, {
		Name:   "check_replaces_availability",
		About:  "(no FBC) The replaced bundle exists, and is offered wherever its successor is.",
		Remedy: "Replace a version that is in the folder, and align their com.redhat.openshift.versions.",
		Check:  unlessFBC(checkReplacesAvailable),
	}, {
		Name:   "check_dangling_bundles",
		About:  "(no FBC) Outside `semver-mode`, all but a channel's newest are replaced or skipped.",
		Remedy: "Name it in a newer bundle's replaces or skips.",
		Check:  unlessFBC(checkDanglingBundles),
	}, {
		Name:   "check_upgrade_graph_loop",
		About:  "(no FBC) Outside `semver-mode`, the edges form no cycle.",
		Remedy: "Remove the edge that points to a newer version.",
		Check:  unlessFBC(checkGraphLoop),
	}, {
		Name:   "check_api_version_constraints",
		About:  "(no FBC) With `minKubeVersion`, `com.redhat.openshift.versions` is set and names no older OpenShift.",
		Remedy: "In annotations.yaml, start com.redhat.openshift.versions at a release that is new enough. OpenShift 4.N has Kubernetes 1.N+13.",
		Check:  On(checkVersionConstraints),
	}, {
		Name:   "check_operator_name_unique",
		About:  "(no FBC) All CSV names start alike.",
		Remedy: "Name every CSV PACKAGE.vVERSION.",
		Check:  unlessFBC(checkNameUnique),
	}, {
		Name:   "check_ci_upgrade_graph",
		About:  "(no FBC) `updateGraph` is `replaces-mode` or `semver-mode`. Its absence is a warning.",
		Remedy: "Set updateGraph in ci.yaml.",
		Check:  unlessFBC(checkCIUpgradeGraph),
	}, {
		Name:   "check_using_fbc",
		About:  "(no FBC) Warns that file-based catalogs are preferred.",
		Remedy: "Set fbc.enabled in ci.yaml, and add a catalog template.",
		Check:  unlessFBC(checkUsingFBC),
	}, {
		Name:   "feature-annotations",
		About:  "Warns unless the seven `features.operators.openshift.io` annotations are `\"true\"` or `\"false\"`.",
		Remedy: `Set each to "true" or "false" in the CSV's annotations.`,
		Check:  On(checkFeatureAnnotations),
	}, {
		Name:   "yamllint",
		About:  "Warns of trailing spaces, CRLF, no final newline and spare blank lines, but not of indentation.",
		Remedy: "Run yamllint on the bundle, and correct what it lists.",
		Check:  On(checkYAMLStyle),
	}},
}
