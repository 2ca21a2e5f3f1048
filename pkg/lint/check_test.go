package lint_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func newChecker(t *testing.T, options lint.Options) *lint.Checker {
	t.Helper()
	c, err := lint.New(options)
	fixture.Must(t, err)
	return c
}

func find(t *testing.T, arg string) []load.Target {
	t.Helper()
	targets, err := load.FindTargets(arg, nil)
	fixture.Must(t, err)
	return targets
}

func expectErrors(t *testing.T, report lint.Report, want string) {
	t.Helper()
	linttest.ExpectErrors(t, report.Findings, want)
}

func TestAWaiverSetsFindingsAsideAndSaysSo(t *testing.T) {
	c := newChecker(t, lint.Options{Waivers: []lint.Waiver{{Rule: "categories", Reason: "There is none for games."}}})
	files := linttest.Bundle(t, edit.CSV.Swap("Application Runtime", "Games")).FS()

	report := lint.Merge(c.Bundle("a", files), c.Bundle("b", files))
	if report.Failed(true) {
		t.Errorf("failed with %v", report.Findings)
	}
	if report.Waived() != 2 {
		t.Errorf("counted %d waived findings, want 2", report.Waived())
	}

	for _, format := range lint.Formats() {
		var out strings.Builder
		fixture.Must(t, report.Write(&out, format))
		if !strings.Contains(out.String(), "categories is waived (2 findings): There is none for games.") {
			t.Errorf("%s is silent about the waiver:\n%s", format, &out)
		}
	}
}

func TestACatalogIsComparedWithABundlesReport(t *testing.T) {
	c := newChecker(t, lint.Options{})
	bundle := c.Bundle("b", linttest.Bundle(t, edit.CSV.Swap("1.30.0", "1.29.0")).FS())

	const want = `entry-matches-bundle: widgets.v1.2.0 disagrees with b: its minKubeVersion is "1.30.0" here and "1.29.0" there`
	expectErrors(t, c.Catalog("c", linttest.Catalog(t).FS(), bundle), want)
}

func TestANameEndsInTheFoldersOwn(t *testing.T) {
	c := newChecker(t, lint.Options{Select: []string{"community"}})
	bundle := linttest.Bundle(t).FS()
	operator := linttest.Operator(t).FS()

	expectErrors(t, c.Bundle("widgets/1.2.0", bundle), "")
	expectErrors(t, c.Bundle("widgets/1.3.0", bundle),
		"check_operator_version_directory_name: the version is 1.2.0, but the bundle's folder is 1.3.0")
	expectErrors(t, c.OperatorFolder("operators/widgets", operator), "")
	expectErrors(t, c.OperatorFolder("operators/gears", operator),
		`check_operator_name: the package is "widgets", but the operator's folder is "gears"`)
}

func TestTargetsAgainstAnEarlierCatalog(t *testing.T) {
	renamed := linttest.Catalog(t, edit.Catalog.Swap("stable", "fast", "stable", "fast"))
	linttest.OnDisk(t, linttest.Catalog(t).Under("old"), renamed.Under("new"))

	report, err := newChecker(t, lint.Options{Against: find(t, "old")}).Targets(t.Context(), find(t, "new"))
	fixture.Must(t, err)
	expectErrors(t, report, "upgrade-path-kept: channel stable of widgets is gone, "+
		"and with it the upgrade path of widgets.v1.0.0, widgets.v1.1.0, widgets.v1.2.0")
}

func TestAReleaseAndItsEdgeFromABundleAlone(t *testing.T) {
	last := fixture.Sample(t, "1.2.0")
	from := linttest.Release(t, "1.2.0", last.Files).Bundle.Summary("old", "", nil)
	to := linttest.Release(t, "1.3.0", last.As("1.3.0").Files, func(cfg *config.Config) { cfg.API.Version = "v1" })
	c := newChecker(t, lint.Options{})

	const want = "api-fixed: the operator's API is Sample (samples.charts.example.com, v1), " +
		"but was Sample (samples.charts.example.com, v1alpha1) in sample-operator.v1.2.0"
	edges, err := c.Edges(t.Context(), []lint.Edge{{From: from, To: to.Bundle.Summary(to.Dir, to.Archive, to.Analysis)}})
	fixture.Must(t, err)
	expectErrors(t, edges[0], want)
	expectErrors(t, c.Release(to), "")
}

func TestGraphsOfAnInvalidCatalog(t *testing.T) {
	linttest.OnDisk(t, linttest.Catalog(t, edit.Catalog.Swap("defaultChannel: stable", "defaultChannel: fast")))

	packages, err := lint.Graphs(find(t, "."))
	fixture.Must(t, err)
	if len(packages) != 1 || len(packages[0].Channels[0].Entries) != 3 {
		t.Errorf("got %+v", packages)
	}
}

func TestEverySelectableNameIsListed(t *testing.T) {
	var list strings.Builder
	fixture.Must(t, lint.WriteRules(&list))
	lines := strings.Split(list.String(), "\n")

	for _, name := range lint.Selectable() {
		if !slices.Contains(lines, name) && !slices.Contains(lines, "  "+name) {
			t.Errorf("%s is not in the list", name)
		}
	}
}
