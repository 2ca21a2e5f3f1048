package rules

// scorecardSuite lists the rules.
var scorecardSuite = Suite{
	Name:  "scorecard",
	About: "The six tests of `operator-sdk scorecard`, with the same names and verdicts.",
	Rules: []Rule{{
		Name:   "basic-check-spec",
		About:  "`alm-examples` parses. An example without a `spec` is a warning.",
		Remedy: specRemedy,
		Check:  When(isWhole, checkExampleSpecs),
	}, {
		Name:   "olm-bundle-validation",
		About:  "The `bundle` suite passes, apart from `bundle-objects`.",
		Remedy: "Correct the file.",
		Check:  Always(checkBundleValidation),
	}, {
		Name:   "olm-crds-have-validation",
		About:  "An example's top-level `spec` and `status` keys are in its CRD's schema.",
		Remedy: "Declare the field in the CRD's schema; x-kubernetes-preserve-unknown-fields does not count.",
		Check:  onEachExample(checkKeysDeclared),
	}, {
		Name:   "olm-crds-have-resources",
		About:  "Every owned CRD lists its `resources`.",
		Remedy: "Add resources to the entry, such as: resources: [{kind: Deployment, version: v1, name: \"\"}]",
		Check:  When(isWhole, checkOwnedResources),
	}, {
		Name:   "olm-spec-descriptors",
		About:  "Every example has a `spec` and an owned CRD that describes each top-level key.",
		Remedy: "Add a specDescriptors entry whose path is exactly that key.",
		Check:  onEachExample(checkSpecDescriptors),
	}, {
		Name:   "olm-status-descriptors",
		About:  "Every example has an owned CRD, and any status has a descriptor.",
		Remedy: "Add statusDescriptors to the entry, or take the status out of the example.",
		Check:  onEachExample(checkStatusDescriptors),
	}},
}
