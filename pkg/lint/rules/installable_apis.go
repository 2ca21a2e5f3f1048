package rules

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

const requiredCRDsPath = "spec.customresourcedefinitions.required"

func checkAPIs(b *load.Bundle) []finding.Finding {
	return slices.Concat(ownedCRDFaults(b), nameConflicts(b), ownedAPIServiceFaults(b), requiredAPIFaults(b))
}

func ownedCRDFaults(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for i, owned := range b.Owned() {
		c := b.CRD(owned.Name)
		if c == nil {
			found = append(found, missingCRD(b, i)...)
			continue
		}
		if apiextensions.HasServedCRDVersion(&c.CustomResourceDefinition, owned.Version) {
			continue
		}

		// Of the entries for one CRD, OLM waits only for the last.
		severity := finding.Error
		if slices.ContainsFunc(b.Owned()[i+1:], func(later v1alpha1.CRDDescription) bool { return later.Name == owned.Name }) {
			severity = finding.Warning
		}
		at := b.At("%s[%d].version", load.OwnedPath, i)
		found = append(found, at.Reportf(severity, "the CSV owns version %q of %s, which is not served", owned.Version, owned.Name).
			WithRemedy("Serve that version, or remove the entry."))
	}
	return found
}

func missingCRD(b *load.Bundle, index int) []finding.Finding {
	if b.MayHideObjects() {
		return nil
	}

	var shipped []string
	for _, c := range b.CRDs {
		shipped = append(shipped, c.Name)
	}
	name := b.Owned()[index].Name
	at := b.At("%s[%d].name", load.OwnedPath, index)
	return []finding.Finding{at.Errorf("the CSV owns %q, but no CRD of the bundle has that name%s", name, finding.Suggest(name, shipped))}
}

// nameConflicts finds the CRDs that the API server stores, but never serves. OLM waits for those without end.
func nameConflicts(b *load.Bundle) []finding.Finding {
	type claim struct {
		group, name string
		isKind      bool
	}
	claimedBy := map[claim]string{}

	var found []finding.Finding
	for _, c := range b.CRDs {
		names := c.Spec.Names
		claims := []claim{{c.Spec.Group, names.Kind, true}, {c.Spec.Group, names.ListKind, true}}
		for _, name := range append([]string{names.Plural, names.Singular}, names.ShortNames...) {
			claims = append(claims, claim{c.Spec.Group, name, false})
		}

		for _, each := range claims {
			if other, taken := claimedBy[each]; taken && other != c.Name {
				found = append(found, c.Source.At("spec.names").Errorf("CRD %s is never served, because %s has the name %q too", c.Name, other, each.name).
					WithRemedy("Give each CRD of a group its own kind, singular and short names."))
			}
			claimedBy[each] = c.Name
		}
	}
	return found
}

func ownedAPIServiceFaults(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for i, api := range b.CSV.Spec.APIServiceDefinitions.Owned {
		name := api.Version + "." + api.Group
		if !hasDeployment(b, api.DeploymentName) {
			at := b.At("spec.apiservicedefinitions.owned[%d].deploymentName", i)
			found = append(found, at.Errorf("APIService %s names the Deployment %q, which the CSV lacks", name, api.DeploymentName))
		}
		if !isAPI(api.Group, api.Version, api.Kind) {
			at := b.At("spec.apiservicedefinitions.owned[%d]", i)
			found = append(found, at.Errorf("APIService %s lacks a valid group, version or kind", name))
		}
	}
	return found
}

// requiredAPIFaults finds the requirements that no operator could meet.
func requiredAPIFaults(b *load.Bundle) []finding.Finding {
	const message = "nothing can provide the required API %q: it lacks a valid group, version or kind"

	var found []finding.Finding
	for i, api := range b.CSV.Spec.CustomResourceDefinitions.Required {
		_, group, _ := strings.Cut(api.Name, ".")
		if !isAPI(group, api.Version, api.Kind) {
			found = append(found, b.At("%s[%d]", requiredCRDsPath, i).Errorf(message, api.Name).
				WithRemedy("Give the CRD's full name, PLURAL.GROUP, with its version and kind."))
		}
	}
	for i, api := range b.CSV.Spec.APIServiceDefinitions.Required {
		if !isAPI(api.Group, api.Version, api.Kind) {
			found = append(found, b.At("spec.apiservicedefinitions.required[%d]", i).Errorf(message, api.Version+"."+api.Group))
		}
	}
	for i, api := range b.CSV.Spec.NativeAPIs {
		const anyGroup = "core"
		if !isAPI(api.Group+anyGroup, api.Version, api.Kind) {
			found = append(found, b.At("spec.nativeAPIs[%d]", i).Errorf(message, api.String()))
		}
	}
	return found
}

func isAPI(group, version, kind string) bool {
	faults := slices.Concat(
		validation.IsDNS1123Subdomain(group),
		validation.IsDNS1035Label(version),
		validation.IsDNS1035Label(strings.ToLower(kind)),
	)
	return len(faults) == 0
}
