package lint_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var refusedPort = edit.Service.Swap("8443", "70000")

func TestAnErrorBlocksOrNotWhateverItsRule(t *testing.T) {
	dependencies := edit.File("metadata/dependencies.yaml")
	for name, c := range map[string]struct {
		edit     edit.Edit
		installs lint.Answer
	}{
		"a version with a v":             {edit.CSV.Swap("version: 1.2.0", "version: v1.2.0"), lint.No},
		"a file that opm ignores":        {dependencies.Put("dependencies: ["), lint.Yes},
		"a note among the manifests":     {edit.File("manifests/README.md").Put("See: a: b\n"), lint.Yes},
		"a hidden file":                  {edit.File("manifests/.gitkeep").Put(""), lint.Yes},
		"a Service without a kind":       {edit.Service.Swap("kind:", "kinds:"), lint.Yes},
		"a CRD without a kind":           {edit.CRD.Swap("kind:", "kinds:"), lint.No},
		"a CSV without a kind":           {edit.CSV.Swap("kind:", "kinds:"), lint.No},
		"a broken CRD":                   {edit.CRD.Append("}: ["), lint.No},
		"no package":                     {edit.Annotations.Swap("package.v1", "packet.v1"), lint.No},
		"no channels":                    {edit.Annotations.Swap("channels.v1", "canals.v1"), lint.Yes},
		"a dependency's range":           {dependencies.Put("dependencies: [{type: olm.package, value: {packageName: a, version: x y}}]"), lint.No},
		"a dependency of unknown type":   {dependencies.Put("dependencies: [{type: mine, value: {}}]"), lint.Yes},
		"a kind that OLM refuses":        {edit.Object("apps/v1", "Deployment", ""), lint.No},
		"a namespace that OLM replaces":  {edit.Object("v1", "ConfigMap", "  namespace: tools\n"), lint.Yes},
		"a short minKubeVersion":         {edit.CSV.Swap("1.30.0", `"1.30"`), lint.No},
		"a minKubeVersion with a v":      {edit.CSV.Swap("1.30.0", "v1.30.0"), lint.Yes},
		"no install mode":                {edit.CSV.Swap("supported: true", "supported: false", "supported: true", "supported: false"), lint.No},
		"an example of another API":      {edit.CSV.Swap(`"Widget"`, `"Gadget"`), lint.Yes},
		"an owned CRD of another kind":   {edit.CSV.Swap("kind: Widget", "kind: Gadget"), lint.No},
		"an invalid related image":       {edit.CSV.Swap("example.com/widgets/widget:", "https://example.com/widget:"), lint.No},
		"an account that is shipped too": {edit.Object("v1", "ServiceAccount", ""), lint.Yes},
	} {
		report := linttest.CheckBundle(t, linttest.Bundle(t, c.edit).FS())
		if !report.Failed(false) || report.Verdict().Installs != c.installs || report.Blocked() != (c.installs == lint.No) {
			t.Errorf("%s: want an error and the answer %s, got:\n%s", name, c.installs, linttest.Written(t, report, "text"))
		}
	}
}

func TestAVerdictClaimsOnlyWhatWasChecked(t *testing.T) {
	bundle, catalog := linttest.Bundle(t).FS(), linttest.Catalog(t).FS()
	unreadable := linttest.Catalog(t, edit.Catalog.Append("}: [")).FS()

	for name, c := range map[string]struct {
		report             lint.Report
		installs, upgrades lint.Answer
	}{
		"nothing":               {lint.Report{}, lint.Unknown, lint.Unknown},
		"a bundle":              {linttest.CheckBundle(t, bundle), lint.Yes, lint.Unknown},
		"scorecard alone":       {linttest.CheckBundle(t, bundle, "scorecard"), lint.Unknown, lint.Unknown},
		"a catalog":             {linttest.CheckCatalog(t, catalog), lint.Yes, lint.Yes},
		"one rule on a catalog": {linttest.CheckCatalog(t, catalog, "stranded-v0"), lint.Unknown, lint.Unknown},
		"an unreadable catalog": {linttest.CheckCatalog(t, unreadable), lint.No, lint.Unknown},
	} {
		if got := c.report.Verdict(); got.Installs != c.installs || got.Upgrades != c.upgrades {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAVerdictSaysWhatTheClusterMustHave(t *testing.T) {
	report := linttest.CheckBundle(t, linttest.Bundle(t, edit.Object("monitoring.coreos.com/v1", "ServiceMonitor", "")).FS())
	if got := linttest.Written(t, report, "text"); !strings.HasPrefix(got, "Installs: yes, if the cluster has what is named in 1 warning\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestABaselineDoesNotChangeWhetherItInstalls(t *testing.T) {
	report := linttest.CheckBundle(t, linttest.Bundle(t, refusedPort).FS())
	baseline, err := lint.ReadBaseline([]byte(linttest.Written(t, report, "sarif")))
	fixture.Must(t, err)

	if since := report.Since(baseline); since.Blocked() || since.Verdict().Installs != lint.No {
		t.Errorf("got:\n%s", linttest.Written(t, since, "text"))
	}
}

func TestEveryFormatHasTheVerdict(t *testing.T) {
	report := linttest.CheckBundle(t, linttest.Bundle(t, refusedPort, edit.CSV.Swap("Application Runtime", "Games")).FS())
	const verdict = `"verdict":{"installs":"no","upgrades":"unknown","advice":1}`

	for format, wants := range map[string][]string{
		"text":   {"Installs:no,", "Advice:1finding"},
		"github": {"Installs:no,", "Advice:1finding"},
		"json":   {verdict, `"blockers":[{"impact":"install","rule":"object-accepted"`},
		"sarif":  {verdict, `"impact":"install"`, `"impact":"advice"`},
		"junit":  {`<propertyname="installs"value="no">`, `<propertyname="advice"value="1">`},
	} {
		withoutSpace := strings.Join(strings.Fields(linttest.Written(t, report, format)), "")
		for _, want := range wants {
			if !strings.Contains(withoutSpace, want) {
				t.Errorf("%s lacks %s:\n%s", format, want, withoutSpace)
			}
		}
	}
}
