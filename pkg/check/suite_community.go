package check

var communitySuite = suite{
	name: "community",
	about: "The static checks of the OpenShift community operators repository, under their own names. " +
		"Rules about `ci.yaml` or several bundles need an `operators/PACKAGE` folder. " +
		"Those marked (no FBC) do not apply where `ci.yaml` sets `fbc.enabled`.",
	optional: true,
	rules: []rule{{
		name:   "check_operator_name",
		about:  "The package annotation, the CSV's name up to its first dot and the operator's folder agree, and the newest bundle agrees with the others.",
		remedy: "Use one name for all three. Beside earlier bundles in operators/PACKAGE, a difference that they share is only a warning.",
		probe:  either(on(checkLoneOperatorName), on(checkOperatorName)),
	}, {
		name:   "check_operator_version_directory_name",
		about:  "A bundle's folder is named after `spec.version`, with no `v`.",
		remedy: "Rename the folder.",
		probe:  on(checkVersionFolder),
	}, {
		name:   "check_network_policy_presence",
		about:  "The bundle holds no NetworkPolicy.",
		remedy: "Let the operator create it.",
		probe:  on(checkNoNetworkPolicy),
	}, {
		name:   "check_validate_schema_bundle_release_config",
		about:  "`release-config.yaml` fits its schema.",
		remedy: "Give catalog_templates, each with template_name and channels.",
		probe:  on(checkReleaseConfigSchema),
	}, {
		name:   "check_bundle_release_config",
		about:  "`release-config.yaml` is used only with FBC, and names templates of `ci.yaml` and channels that they can have.",
		remedy: "Add the template to fbc.catalog_mapping.",
		probe:  on(checkReleaseConfig),
	}, {
		name:   "check_schema_operator_ci_config",
		about:  "`ci.yaml` fits its schema.",
		remedy: "Correct that key.",
		probe:  on(checkCISchema),
	}, {
		name:   "check_catalog_usage_ci_config",
		about:  "Each catalog is made from one template.",
		remedy: "List the catalog under one template.",
		probe:  on(checkCatalogUsage),
	}, {
		name:   "check_bundle_images_in_fbc",
		about:  "A catalog's bundle images are in the community's own registries.",
		remedy: "Submit the bundle's folder first: the pipeline builds the image that the catalog must name.",
		probe:  on(checkBundleImages),
	}, {
		name:   "check_olm_bundle_object_in_fbc",
		about:  "A catalog in a folder `v4.17` or later has no `olm.bundle.object`.",
		remedy: "Render it with --migrate-level=bundle-object-to-csv-metadata.",
		probe:  on(checkNoBundleObjects),
	}, {
		name:   "check_osdk_bundle_validate_operatorhub",
		about:  "The bundle passes `operatorhubv2`, `capabilities` and `categories`.",
		remedy: "Correct that field of the CSV.",
		probe:  on(checkForOperatorHub),
	}, {
		name:   "check_osdk_bundle_validate_operator_framework",
		about:  "The bundle passes `bundle` and `good-practices`, and uses no API that the newest OpenShift it is offered on lacks.",
		remedy: "Move to the newer API, or end com.redhat.openshift.versions at a release that has the old one.",
		probe:  on(checkForOperatorFramework),
	}, {
		name:   "check_required_fields",
		about:  "The CSV has a display name, description, icon, version, maintainers, provider and links. Warns of missing keywords and listing annotations.",
		remedy: "Fill it in: the console's listing shows it.",
		probe:  on(checkRequiredFields),
	}, {
		name:   "check_replaces_availability",
		about:  "(no FBC) The replaced bundle exists, is another one, and is offered on every OpenShift that its successor is.",
		remedy: "Replace a version that is in the folder, and align their com.redhat.openshift.versions.",
		probe:  on(withoutFBC(checkReplacesAvailable)),
	}, {
		name:   "check_dangling_bundles",
		about:  "(no FBC) Every bundle but a channel's newest is replaced or skipped.",
		remedy: "Name it in a newer bundle's replaces or skips.",
		probe:  on(withoutFBC(checkDanglingBundles)),
	}, {
		name:   "check_upgrade_graph_loop",
		about:  "(no FBC) Replaces and skips form no cycle.",
		remedy: "Remove the edge that points to a newer version.",
		probe:  on(withoutFBC(checkGraphLoop)),
	}, {
		name:   "check_api_version_constraints",
		about:  "(no FBC) With `minKubeVersion`, `com.redhat.openshift.versions` is set and names no older OpenShift.",
		remedy: "In annotations.yaml, start com.redhat.openshift.versions at a release that is new enough. OpenShift 4.N has Kubernetes 1.N+13.",
		probe:  on(checkVersionConstraints),
	}, {
		name:   "check_operator_name_unique",
		about:  "(no FBC) All CSV names start alike.",
		remedy: "Name every CSV PACKAGE.vVERSION.",
		probe:  on(withoutFBC(checkNameUnique)),
	}, {
		name:   "check_ci_upgrade_graph",
		about:  "(no FBC) `updateGraph` is `replaces-mode` or `semver-mode`. Its absence is a warning.",
		remedy: "Set updateGraph in ci.yaml.",
		probe:  on(withoutFBC(checkCIUpgradeGraph)),
	}, {
		name:   "check_using_fbc",
		about:  "(no FBC) Warns that file-based catalogs are preferred.",
		remedy: "Set fbc.enabled in ci.yaml, and add a catalog template.",
		probe: on(withoutFBC(func(s *submission) []Finding {
			return []Finding{s.origin().warnf("the operator does not use file-based catalogs")}
		})),
	}, {
		name:   "feature-annotations",
		about:  "Warns unless the seven `features.operators.openshift.io` annotations that preflight asks for are `\"true\"` or `\"false\"`.",
		remedy: `Set each to "true" or "false" in the CSV's annotations.`,
		probe:  on(checkFeatureAnnotations),
	}, {
		name: "yamllint",
		about: "Warns of what yamllint's default rules refuse in whole lines: trailing spaces, CRLF, no final newline, " +
			"spare blank lines. It does not check indentation or spacing.",
		remedy: "Run yamllint on the bundle, and correct what it lists.",
		probe:  on(checkYAMLStyle),
	}},
}

func withoutFBC(check func(*submission) []Finding) func(*submission) []Finding {
	return func(s *submission) []Finding {
		if s.usesFBC() {
			return nil
		}
		return check(s)
	}
}

// either joins the code for two types of subject.
func either(a, b probe) probe {
	return probe{
		takes: func(s subject) bool { return a.takes(s) || b.takes(s) },
		check: func(s subject) []Finding {
			if a.takes(s) {
				return a.check(s)
			}
			return b.check(s)
		},
	}
}
