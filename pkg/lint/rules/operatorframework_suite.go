package rules

// operatorFrameworkSuite lists the rules.
var operatorFrameworkSuite = Suite{
	Name:     "operatorframework",
	About:    "What `operator-sdk bundle validate --select-optional suite=operatorframework` adds. Selecting it also runs `bundle`.",
	Includes: "bundle",
	Rules: []Rule{{
		Name:   "operatorhubv2",
		About:  "The CSV has a provider, a version, one icon, and well-formed maintainers and links.",
		Remedy: "Correct that field of the CSV.",
		Check:  On(checkOperatorHub),
	}, {
		Name:   "capabilities",
		About:  "The annotation is one of the five levels.",
		Remedy: "Use Basic Install, Seamless Upgrades, Full Lifecycle, Deep Insights or Auto Pilot.",
		Check:  On(checkCapabilities),
	}, {
		Name:   "categories",
		About:  "The annotation holds only OperatorHub's categories.",
		Remedy: "Use OperatorHub's categories, such as Application Runtime, Database, Monitoring, Networking, Security or Storage.",
		Check:  On(checkCategories),
	}, {
		Name:   "alpha-deprecated-apis",
		About:  "Warns of APIs that Kubernetes 1.22, 1.25 or 1.26 removed. An error if `minKubeVersion` is that late.",
		Remedy: "Move to the API version that replaced it.",
		Check:  On(checkRemovedAPIs),
	}, {
		Name: "good-practices",
		About: "The CSV has a Deployment. Warns of missing resource requests or CRD descriptions, the right to create CRDs, and an " +
			"unusual name.",
		Remedy: "Change the CSV as the message says.",
		Check:  On(checkGoodPractices),
	}},
}
