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

// withDigests names the oldest bundle and the newest's related image by digests made of those digits, or by tag for none.
func withDigests(bundle, related string) edit.Edit {
	pin := func(image, digit string) edit.Edit {
		if digit == "" {
			return edit.All()
		}
		return edit.Catalog.Swap(image, strings.Split(image, ":")[0]+"@sha256:"+strings.Repeat(digit, 64))
	}
	return edit.All(pin("operators/widgets:1.0.0", bundle), pin("widgets/widget:v1.2.0", related))
}

// onPinnedSuccessor checks the edited catalog against one that has digests.
func onPinnedSuccessor(t *testing.T, selection string, e edit.Edit) (fileset.Set, lint.Report) {
	c := linttest.CheckerWith(t, lint.Options{Select: []string{selection}, Against: linttest.Earlier(linttest.Catalog(t, withDigests("1", "2")))})
	files := linttest.Catalog(t, e)
	return files, c.Catalog(".", files.FS())
}

func TestAPublishedNameKeepsItsDigestWhateverIsSelected(t *testing.T) {
	_, report := onPinnedSuccessor(t, "opm-validate", withDigests("3", "2"))
	linttest.Refuses(t, report, v100+" has the image")
	_, report = onPinnedSuccessor(t, "opm-validate", withDigests("1", "3"))
	linttest.Refuses(t, report, v120+" has the image")

	mirrored := edit.All(withDigests("1", "2"), edit.Catalog.Rewrite(strings.NewReplacer("quay.io", "mirror.example.com").Replace))
	for _, same := range []edit.Edit{withDigests("1", "2"), withDigests("", ""), mirrored} {
		_, report = onPinnedSuccessor(t, "opm-validate", same)
		linttest.ExpectErrors(t, report.Findings, "")
	}
}
