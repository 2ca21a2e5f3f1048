package lint_test

import (
	"os"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestACatalogIsComparedWithTheBundlesOfItsRun(t *testing.T) {
	catalog := linttest.Catalog(t, edit.Catalog.Swap("1.30.0", "1.29.0"))
	linttest.OnDisk(t, linttest.Bundle(t).Under("z"), catalog.Under("a"))
	fixture.Must(t, os.Symlink(".", "loop"))

	report := linttest.CheckTargets(t, linttest.Checker(t), nil, ".", "z")
	linttest.Refuses(t, report, "a/catalog.yaml:41: error: widgets.v1.2.0 disagrees with z")
	linttest.Refuses(t, report, "Checked 1 bundle and 1 catalog")
}

func TestOneBundleIsSeenInItsOperatorsFolder(t *testing.T) {
	files := linttest.Operator(t,
		edit.CI.Put("reviewers: [example]\nupdateGraph: replaces-mode\n"),
		linttest.Version("1.1.0", edit.CSV.Swap("Basic Install", "Magic")),
		linttest.Version("1.2.0", edit.InSpec("replaces: widgets.v1.0.0")),
	)
	linttest.OnDisk(t, files.Under("widgets"))
	t.Chdir("widgets/1.2.0")

	report := linttest.CheckTargets(t, linttest.Checker(t, "community"), nil, ".")
	linttest.Refuses(t, report, "replaces widgets.v1.0.0, which is not in the operator's folder")

	got := linttest.Written(t, report, "text")
	if strings.Contains(got, "Magic") || strings.Contains(got, "check_operator_name") {
		t.Error(got)
	}
}
