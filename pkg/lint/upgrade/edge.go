package upgrade

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// Edge is an upgrade that a catalog offers. At is the entry that offers it.
type Edge struct {
	From, To *End
	At       finding.Place
}

func (e Edge) String() string {
	return fmt.Sprintf("the upgrade from %s to %s", e.From.Name, e.To.Name)
}

// Refusals finds what fails the upgrade on every cluster.
func (e Edge) Refusals() []finding.Finding {
	var found []finding.Finding
	for _, name := range slices.Sorted(maps.Keys(e.From.crds)) {
		if next, kept := e.To.crds[name]; kept {
			found = append(found, e.crdRefusals(name, e.From.crds[name], next)...)
		}
	}

	for _, what := range slices.Sorted(maps.Keys(e.From.objects)) {
		next, kept := e.To.objects[what]
		if !kept {
			continue
		}
		for _, err := range apiserver.Update(next, e.From.objects[what]) {
			found = append(found, e.At.Errorf("%s fails, because the API server refuses to change %s: %s: %s", e, what, err.Field, apiserver.Reason(err)).
				WithRemedy("Keep that field as it was, or give the object a new name."))
		}
	}
	return found
}

func (e Edge) crdRefusals(name string, old, next definition) []finding.Finding {
	var found []finding.Finding
	if old.stored != "" && !slices.Contains(next.versions, old.stored) {
		found = append(found, e.At.Errorf("%s fails, because CRD %s drops the stored version %s", e, name, old.stored).
			WithRemedy("Keep the version in the CRD until an earlier release has migrated its objects, and its status.storedVersions."))
	}

	const changed = "%s fails, because the %s of CRD %s cannot change from %s to %s"
	if old.scope != next.scope {
		found = append(found, e.At.Errorf(changed, e, "scope", name, old.scope, next.scope))
	}
	if old.kind != next.kind {
		found = append(found, e.At.Errorf(changed, e, "kind", name, old.kind, next.kind))
	}
	return found
}

// LostInstallModes warns of the OperatorGroups in which the upgrade fails.
func (e Edge) LostInstallModes() []finding.Finding {
	var found []finding.Finding
	for _, mode := range e.From.installModes {
		if mode.Supported && !slices.Contains(e.To.installModes, mode) {
			found = append(found, e.At.Warnf("%s fails where the operator is installed in the mode %s, which it drops", e, mode.Type).
				WithRemedy("Keep the mode, or tell users to change their OperatorGroup first."))
		}
	}
	return found
}
