package rules_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

// onSuccessor checks the edited catalog against the unchanged one.
func onSuccessor(t *testing.T, selection string, e edit.Edit) (fileset.Set, lint.Report) {
	c := linttest.CheckerWith(t, lint.Options{Select: []string{selection}, Against: linttest.Earlier(linttest.Catalog(t))})
	files := linttest.Catalog(t, e)
	return files, c.Catalog(".", files.FS())
}

var pruneOldest = edit.All(edit.WithoutBundle(v100), edit.Entries(v110+", skipRange: '<1.1.0'", v120+", replaces: "+v110))

func TestASkipRangeKeepsThePathOfAPrunedVersion(t *testing.T) {
	_, report := onSuccessor(t, "opm-validate", pruneOldest)
	linttest.ExpectErrors(t, report.Findings, "")
}

func TestALostPackageIsReportedWhateverIsSelected(t *testing.T) {
	rename := edit.Catalog.Rewrite(strings.NewReplacer("widgets", "gears").Replace)
	_, report := onSuccessor(t, "opm-validate", rename)
	linttest.Refuses(t, report, "package widgets of old is gone")
}
