package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// edgeEnd is a bundle's summary, with the objects that the API server is asked to update. The project's own versions
// need no such question, since the release suite knows what can differ between them.
type edgeEnd struct {
	*bundle.Summary
	// objects are keyed by KIND NAME, and fixed by the CRD's name.
	objects map[string]apiserver.Object
	fixed   map[string]fixedFields
}

// fixedFields are those of a CRD that a cluster holds an upgrade to.
type fixedFields struct {
	kind, scope, stored string
	versions            []string
}

func edgeEndOf(b *load.Bundle) *edgeEnd {
	end := &edgeEnd{objects: map[string]apiserver.Object{}, fixed: map[string]fixedFields{}}
	for _, d := range b.Deployments() {
		end.objects["Deployment "+d.Name] = olmDeployment(b.CSV, d)
	}
	for _, f := range b.Objects() {
		if f.Typed != nil {
			end.objects[f.Object.GetKind()+" "+f.Object.GetName()] = f.Typed
		}
	}

	var crds []bundle.CRDSummary
	for _, c := range b.CRDs {
		crds = append(crds, bundle.CRDSummary{Name: c.Name, File: c.Source.Path, Packed: crd.Pack(c.Source.Data)})
		end.fixed[c.Name] = fixedFieldsOf(c)
	}
	end.Summary = bundle.NewSummary(b.CSV, crds)
	return end
}

func fixedFieldsOf(c *load.CRD) fixedFields {
	fixed := fixedFields{kind: c.Spec.Names.Kind, scope: string(c.Spec.Scope)}
	fixed.stored, _ = apiextensions.GetCRDStorageVersion(&c.CustomResourceDefinition) // crd-accepted reports a CRD with none
	for _, version := range c.Spec.Versions {
		fixed.versions = append(fixed.versions, version.Name)
	}
	return fixed
}

// offeredEdge is an upgrade that a catalog offers, at the entry that offers it.
type offeredEdge struct {
	from, to *edgeEnd
	at       finding.Place
}

func (e offeredEdge) String() string {
	return fmt.Sprintf("the upgrade from %s to %s", e.from.Name, e.to.Name)
}

// refusals finds what fails the upgrade on every cluster.
func (e offeredEdge) refusals() []finding.Finding {
	var found []finding.Finding
	for name, old := range e.from.fixed {
		if next, kept := e.to.fixed[name]; kept {
			found = append(found, e.crdRefusals(name, old, next)...)
		}
	}

	for what, old := range e.from.objects {
		next, kept := e.to.objects[what]
		if !kept {
			continue
		}
		for _, err := range apiserver.Update(next, old) {
			found = append(found, e.at.Errorf("%s fails, because the API server refuses to change %s: %s: %s", e, what, err.Field, apiserver.Reason(err)).
				WithRemedy("Keep that field as it was, or give the object a new name."))
		}
	}
	return found
}

func (e offeredEdge) crdRefusals(name string, old, next fixedFields) []finding.Finding {
	var found []finding.Finding
	if old.stored != "" && !slices.Contains(next.versions, old.stored) {
		found = append(found, e.at.Errorf("%s fails, because CRD %s drops the stored version %s", e, name, old.stored).
			WithRemedy("Keep the version in the CRD until an earlier release has migrated its objects, and its status.storedVersions."))
	}

	const changed = "%s fails, because the %s of CRD %s cannot change from %s to %s"
	if old.scope != next.scope {
		found = append(found, e.at.Errorf(changed, e, "scope", name, old.scope, next.scope))
	}
	if old.kind != next.kind {
		found = append(found, e.at.Errorf(changed, e, "kind", name, old.kind, next.kind))
	}
	return found
}

// lostInstallModes warns of the OperatorGroups in which the upgrade fails.
func (e offeredEdge) lostInstallModes() []finding.Finding {
	var found []finding.Finding
	for _, mode := range e.from.InstallModes {
		if mode.Supported && !slices.Contains(e.to.InstallModes, mode) {
			found = append(found, e.at.Warnf("%s fails where the operator is installed in the mode %s, which it drops", e, mode.Type).
				WithRemedy("Keep the mode, or tell users to change their OperatorGroup first."))
		}
	}
	return found
}

// crdRisks gives a warning for each CRD whose changes some cluster, or OLM v1, may refuse.
func (e offeredEdge) crdRisks(crds *crd.Comparer) []finding.Finding {
	var found []finding.Finding
	for _, old := range e.from.CRDs {
		risks, _ := crds.Risks(old.Packed, e.to.CRD(old.Name).Packed) // the bundle's own rules name a CRD that cannot be read
		// What fails on every cluster is among the refusals.
		risks = slices.DeleteFunc(risks, func(c crd.Change) bool { return c.V0 == crd.Refuses })
		if len(risks) == 0 {
			continue
		}

		v0, v1 := worstVerdicts(risks)
		example := strings.TrimSpace(risks[0].Path+" "+risks[0].What) + andMore(risks)
		found = append(found, e.at.Warnf("in %s, OLM v0 %s CRD %s and OLM v1 %s it (%s)", e, v0, old.Name, v1, example))
	}
	return found
}
