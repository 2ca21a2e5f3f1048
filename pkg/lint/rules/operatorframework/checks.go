package operatorframework

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/validation"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/validator"
)

// CheckOperatorHub is the rule operatorhubv2.
func CheckOperatorHub(b *validator.Bundle) []finding.Finding {
	// The validator panics on this.
	if icons := b.CSV.Spec.Icon; icons != nil && len(icons) == 0 {
		fault := b.At("spec.icon").Errorf("spec.icon is an empty list")
		return []finding.Finding{fault.WithRemedy("Add one icon, or remove the key.")}
	}

	// The validator also looks for removed APIs, which have a rule of their own.
	found := b.Ask(validation.OperatorHubV2Validator)
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return slices.Contains(b.RemovedAPIs(), f) })
}

// CheckCapabilities is the rule capabilities.
func CheckCapabilities(b *validator.Bundle) []finding.Finding {
	return b.Ask(validation.StandardCapabilitiesValidator)
}

// CheckCategories is the rule categories.
func CheckCategories(b *validator.Bundle) []finding.Finding {
	return b.Ask(validation.StandardCategoriesValidator)
}

func checkRemovedAPIs(b *validator.Bundle) []finding.Finding { return b.RemovedAPIs() }

// CheckGoodPractices is the rule good-practices.
func CheckGoodPractices(b *validator.Bundle) []finding.Finding {
	found := b.Ask(validation.GoodPracticesValidator)
	if len(b.CSV.Spec.Release.Release) == 0 {
		return found
	}

	// A release must be named PACKAGE-vVERSION-RELEASE, which the validator's advice on names has not caught up with.
	return slices.DeleteFunc(found, func(f finding.Finding) bool {
		return strings.Contains(f.Message, "recommended naming convention")
	})
}
