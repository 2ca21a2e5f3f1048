package crd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/crd/existingfieldremoval"
	"sigs.k8s.io/crdify/pkg/validations/property"
)

// This file asks the library behind OLM v1's CRD upgrade check, with OLM v1's settings, so that our verdict is the cluster's.

// The library's checks that are not named after a schema's keyword.
const (
	checkUnhandled      = "unhandled"
	checkFieldRemoval   = "existingFieldRemoval"
	checkVersionRemoval = "storedVersionRemoval"
	checkScope          = "scope"
)

// Refusal is one reason for which OLM v1 refuses to replace a CRD.
type Refusal struct {
	// At is an API version and a schema in it, such as v1.^.spec.ports.items. It is empty for the whole CRD.
	At string
	// Check is a keyword, such as enum, or one of the constants.
	Check   string
	Message string
}

// Path is At without the library's mark for the root of a schema.
func (r Refusal) Path() string { return strings.Replace(r.At, ".^", "", 1) }

func (r Refusal) String() string { return strings.TrimPrefix(r.Path()+": "+r.Message, ": ") }

// preflightHandles reports whether the library has a check of that name. It refuses a change to any other keyword as checkUnhandled.
func preflightHandles(check string) bool {
	return slices.Contains(runner.DefaultRegistry().Registered(), check)
}

// decodeOrdered reads a CRD's JSON. Its keys must be in order, as the API server leaves them, since defaults are compared as text.
func decodeOrdered(data []byte) (*apiextensionsv1.CustomResourceDefinition, error) {
	var definition apiextensionsv1.CustomResourceDefinition
	if err := json.Unmarshal(data, &definition); err != nil {
		return nil, err
	}

	// The API server would refuse a version without a schema, and the library cannot read one.
	for i, v := range definition.Spec.Versions {
		if v.Schema == nil {
			definition.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{}
		}
	}
	return &definition, nil
}

var newRunner = sync.OnceValues(func() (*runner.Runner, error) {
	settings := &config.Config{
		Conversion:           config.ConversionPolicyIgnore,
		UnhandledEnforcement: config.EnforcementPolicyError,
		Validations: []config.ValidationConfig{
			{Name: "description", Enforcement: config.EnforcementPolicyNone},
			{Name: "enum", Enforcement: config.EnforcementPolicyError, Configuration: map[string]any{"additionPolicy": property.AdditionPolicyAllow}},
		},
	}
	return runner.New(settings, runner.DefaultRegistry())
})

// Preflight returns why next cannot replace live. A CRD that never was on a cluster counts as having used its storage version.
func Preflight(live, next *apiextensionsv1.CustomResourceDefinition) ([]Refusal, error) {
	checks, err := newRunner()
	if err != nil {
		return nil, fmt.Errorf("setting up OLM v1's preflight: %w", err)
	}
	results := checks.Run(withStoredVersions(live), next)

	refusals := refusalsOf("", results.CRDValidation)
	for _, inVersion := range slices.Concat(results.SameVersionValidation, results.ServedVersionValidation) {
		for _, inSchema := range inVersion.PropertyComparisons {
			refusals = append(refusals, refusalsOf(inVersion.Version+"."+inSchema.Property, inSchema.ComparisonResults)...)
		}
	}

	slices.SortFunc(refusals, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	})
	return withoutEchoes(refusals), nil
}

func withStoredVersions(live *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	stored := *live
	for _, v := range live.Spec.Versions {
		if v.Storage && len(live.Status.StoredVersions) == 0 {
			stored.Status.StoredVersions = []string{v.Name}
		}
	}
	return &stored
}

func refusalsOf(at string, results []validations.ComparisonResult) []Refusal {
	var refusals []Refusal
	for _, result := range results {
		for _, message := range result.Errors {
			refusal := Refusal{At: at, Check: result.Name, Message: message}
			switch result.Name {
			case checkFieldRemoval:
				refusal.At = strings.TrimPrefix(message, existingfieldremoval.ErrRemovedExistingField.Error()+" : ")
				refusal.Message = "field removed"
			case checkUnhandled:
				refusal.Message = "changed in a way that OLM v1 cannot judge" // in place of a dump of both schemas
			}
			refusals = append(refusals, refusal)
		}
	}
	return refusals
}

// withoutEchoes drops all else that is said of a removed field, and of the fields in it.
func withoutEchoes(refusals []Refusal) []Refusal {
	removed := map[string]bool{}
	for _, r := range refusals {
		removed[r.At] = removed[r.At] || r.Check == checkFieldRemoval
	}

	return slices.DeleteFunc(refusals, func(r Refusal) bool {
		for i, char := range r.At {
			if char == '.' && removed[r.At[:i]] {
				return true
			}
		}
		return removed[r.At] && r.Check != checkFieldRemoval
	})
}
