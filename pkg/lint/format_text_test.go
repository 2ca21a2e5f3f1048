package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const selection = "known-fields,private-key,categories,deployment"

var fiveUnknownKeys = edit.Service.Append("aaaaaaaa: 1\nbbbbbbbb: 1\ncccccccc: 1\ndddddddd: 1\neeeeeeee: 1\n")

func reportOn(t *testing.T, name string, edits ...edit.Edit) lint.Report {
	return linttest.Checker(t, selection).Bundle(name, linttest.Bundle(t, edits...).FS())
}

func TestTextPutsWhatBlocksFirstAndShowsAFewOfEach(t *testing.T) {
	report := lint.Merge(
		reportOn(t, "a", fiveUnknownKeys),
		reportOn(t, "b", edit.CSV.Swap("Application Runtime", "Games", "{app: widgets}", "{app: gears}")),
		reportOn(t, "c"),
	)

	const want = `Installs: no, because of 1 finding in b
Upgrades: unknown, because no catalog was checked
Advice:   6 findings

== b (2 errors, 0 warnings)
b/manifests/csv.yaml:73: error: the selector of Deployment widgets-operator (app=gears) does not match the labels of its pods (app=widgets) [deployment]
    fix: Give selector.matchLabels the labels of template.metadata.
b/manifests/csv.yaml:16: error: csv.Metadata.Annotations["categories"] value "Games" is not in the set of standard categories [categories]
    fix: Use OperatorHub's categories, such as Application Runtime, Database, Monitoring, Networking, Security or Storage.

== a (0 errors, 5 warnings)
a/manifests/service.yaml:8: warning: the key "aaaaaaaa" is unknown here, and has no effect [known-fields]
a/manifests/service.yaml:9: warning: the key "bbbbbbbb" is unknown here, and has no effect [known-fields]
a/manifests/service.yaml:10: warning: the key "cccccccc" is unknown here, and has no effect [known-fields] (and 2 more)
    fix: Correct its spelling or indentation, or remove it.

RULE          ERRORS  WARNINGS  TARGETS  BLOCKS OLM
deployment    1       0         1        install
categories    1       0         1        no
known-fields  0       5         1        no

"validate --verbose" shows 2 findings more.
Checked 3 bundles with 4 rules: 2 errors, 5 warnings.
`
	if diff := cmp.Diff(want, linttest.Written(t, report, "text")); diff != "" {
		t.Error(diff)
	}
}

func TestManyTargetsShowOneOfEachUnlessVerbose(t *testing.T) {
	const targets = 21
	var report lint.Report
	for i := range targets {
		report = lint.Merge(report, reportOn(t, fmt.Sprint(i), fiveUnknownKeys))
	}

	var verbose strings.Builder
	fixture.Must(t, report.WriteVerbose(&verbose, "text"))
	for text, want := range map[string]int{linttest.Written(t, report, "text"): targets, verbose.String(): 5 * targets} {
		if got := strings.Count(text, ": warning: "); got != want {
			t.Errorf("got %d findings, want %d:\n%s", got, want, text)
		}
	}
}
