package rules

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/validation"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// checkOperatorHub is the rule operatorhubv2.
func checkOperatorHub(b *SDKBundle) []finding.Finding {
	// The validator panics on this.
	if icons := b.CSV.Spec.Icon; icons != nil && len(icons) == 0 {
		fault := b.At("spec.icon").Errorf("spec.icon is an empty list")
		return []finding.Finding{fault.WithRemedy("Add one icon, or remove the key.")}
	}

	// The validator also looks for removed APIs, which have a rule of their own.
	found := b.Ask(validation.OperatorHubV2Validator)
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return slices.Contains(b.RemovedAPIs(), f) })
}

// checkCapabilities is the rule capabilities.
func checkCapabilities(b *SDKBundle) []finding.Finding {
	return b.Ask(validation.StandardCapabilitiesValidator)
}

// checkCategories is the rule categories.
func checkCategories(b *SDKBundle) []finding.Finding {
	return b.Ask(validation.StandardCategoriesValidator)
}

func checkRemovedAPIs(b *SDKBundle) []finding.Finding { return b.RemovedAPIs() }

// checkGoodPractices is the rule good-practices.
func checkGoodPractices(b *SDKBundle) []finding.Finding {
	found := b.Ask(validation.GoodPracticesValidator)
	if len(b.CSV.Spec.Release.Release) == 0 {
		return found
	}

	// A release must be named PACKAGE-vVERSION-RELEASE, which the validator's advice on names has not caught up with.
	return slices.DeleteFunc(found, func(f finding.Finding) bool {
		return strings.Contains(f.Message, "recommended naming convention")
	})
}
