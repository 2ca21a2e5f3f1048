package check

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/validation"
)

var operatorFrameworkSuite = suite{
	name: "operatorframework",
	about: "What `operator-sdk bundle validate --select-optional suite=operatorframework` adds. " +
		"Like that flag, selecting it also runs `bundle`.",
	includes: "bundle",
	rules: []rule{{
		name:   "operatorhubv2",
		about:  "The CSV has a provider, a version and one icon. Its maintainers and links are complete and well formed.",
		remedy: "Correct that field of the CSV.",
		probe:  on(checkOperatorHub),
	}, {
		name:   "capabilities",
		about:  "The `capabilities` annotation is one of the five levels.",
		remedy: "Use Basic Install, Seamless Upgrades, Full Lifecycle, Deep Insights or Auto Pilot.",
		probe:  on(func(b *bundle) []Finding { return b.ask(validation.StandardCapabilitiesValidator) }),
	}, {
		name:   "categories",
		about:  "The `categories` annotation holds only OperatorHub's categories.",
		remedy: "Use OperatorHub's categories, such as Application Runtime, Database, Monitoring, Networking, Security or Storage.",
		probe:  on(func(b *bundle) []Finding { return b.ask(validation.StandardCategoriesValidator) }),
	}, {
		name:   "alpha-deprecated-apis",
		about:  "No API is used that Kubernetes 1.22, 1.25 or 1.26 removed. It is an error if `minKubeVersion` is that late.",
		remedy: "Move to the API version that replaced it.",
		probe:  on(func(b *bundle) []Finding { return b.removedAPIs() }),
	}, {
		name: "good-practices",
		about: "The CSV has a deployment. Warns of containers without requests, CRDs without a description, " +
			"the right to create CRDs, and an unusual name.",
		remedy: "Change the CSV as the message says.",
		probe:  on(checkGoodPractices),
	}},
}

func (b *bundle) findRemovedAPIs() []Finding { return b.ask(validation.AlphaDeprecatedAPIsValidator) }

func checkOperatorHub(b *bundle) []Finding {
	if icons := b.csv.Spec.Icon; icons != nil && len(icons) == 0 {
		// Upstream's validator panics on this.
		return []Finding{b.at("spec.icon").errorf("spec.icon is an empty list").remedy("Add one icon, or remove the key.")}
	}
	// Upstream runs the check for removed APIs here as well. It has a rule of its own.
	return slices.DeleteFunc(b.ask(validation.OperatorHubV2Validator), func(f Finding) bool {
		return slices.Contains(b.removedAPIs(), f)
	})
}

func checkGoodPractices(b *bundle) []Finding {
	// A release must be named PACKAGE-vVERSION-RELEASE, which upstream's advice on names has not caught up with.
	return slices.DeleteFunc(b.ask(validation.GoodPracticesValidator), func(f Finding) bool {
		return len(b.csv.Spec.Release.Release) > 0 && strings.Contains(f.Message, "recommended naming convention")
	})
}
