package rules_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

// upgradeFrom edits the bundle of an older version, and checks it together with that of 1.2.0 and the catalog.
func upgradeFrom(version string, catalogEdits ...edit.Edit) linttest.Subject {
	return func(t *testing.T, _ string, e edit.Edit) (fileset.Set, lint.Report) {
		bundles := fileset.Set{}
		edit.All(linttest.Version(version, e), linttest.Version("1.2.0"))(t, bundles)
		catalog := linttest.Catalog(t, catalogEdits...).Under("catalog")
		linttest.OnDisk(t, bundles.Under("bundles"), catalog)
		return catalog, linttest.CheckTargets(t, linttest.Checker(t, "edge-accepted,edge-safe"), nil, "bundles", "catalog")
	}
}

var upgradeCases = []linttest.Case{{
	Rule: "edge-accepted",
	Says: "from " + v110 + " to " + v120 + " fails, because CRD widgets.example.com drops the stored version v1beta1",
	Line: v120,
	Edit: edit.CRD.Swap("name: v1", "name: v1beta1"),
	On:   upgradeFrom("1.1.0"),
}, {
	Rule: "edge-accepted",
	Says: "from " + v100 + " to " + v120 + " fails, because the scope",
	Line: v120,
	Edit: edit.CRD.Swap("Namespaced", "Cluster"),
	On:   upgradeFrom("1.0.0", edit.Catalog.Swap("replaces: "+v110, "replaces: "+v110+"\n  skipRange: <1.2.0")),
}, {
	Rule: "edge-accepted",
	Says: "Deployment widgets-operator: spec.selector",
	Line: v120,
	Edit: edit.CSV.Rewrite(strings.NewReplacer("{app: widgets}", "{app: gears}").Replace),
	On:   upgradeFrom("1.1.0"),
}, {
	Rule:     "edge-safe",
	Severity: finding.Warning,
	Says:     "OLM v0 may refuse CRD widgets.example.com and OLM v1 refuses it",
	Line:     v120,
	Edit:     edit.CRD.Swap("maximum: 100", "maximum: 200"),
	On:       upgradeFrom("1.1.0"),
}, {
	Rule:     "edge-safe",
	Severity: finding.Warning,
	Says:     "the mode SingleNamespace, which it drops",
	Line:     v120,
	Edit:     edit.CSV.Swap("OwnNamespace", "SingleNamespace"),
	On:       upgradeFrom("1.1.0"),
}}

func TestSafeUpgradesPass(t *testing.T) {
	_, report := upgradeFrom("1.1.0")(t, "", edit.All(edit.Service.Swap("8443", "8080"), edit.CRD.Swap("maximum: 100", "maximum: 50")))
	linttest.Passes(t, report)
}

func TestVersionsWithNoEdgeBetweenThemAreNotCompared(t *testing.T) {
	_, report := upgradeFrom("1.0.0")(t, "", edit.CRD.Swap("Namespaced", "Cluster"))
	linttest.Passes(t, report)
}
