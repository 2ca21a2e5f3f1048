package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

type folder string

func (f folder) Origin() finding.Place { return finding.In(string(f)) }

func (f folder) Usable() bool { return true }

func TestAPanicBecomesAFinding(t *testing.T) {
	r := Rule{Name: "fragile", Remedy: "Report it.", Check: On(func(folder) []finding.Finding { panic("no icon") })}
	want := finding.Abort(finding.Finding{
		Rule:     "fragile",
		Severity: finding.Error,
		Impact:   finding.Advice,
		File:     "b",
		Message:  "the check could not finish: no icon",
		Remedy:   "Report it.",
	})

	if got := r.Apply(folder("b")); !slices.Equal(got, []finding.Finding{finding.InTarget(want, "b")}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnErrorPastTheCapStillFails(t *testing.T) {
	var found []finding.Finding
	for line := range finding.MaxPerRule + 1 {
		found = append(found, finding.Place{File: "a", Line: line}.Warnf("doubt"))
	}
	found = append(found, finding.In("z").Errorf("fault"))

	r := Rule{Impact: finding.BlocksInstall, Check: On(func(folder) []finding.Finding { return found })}
	got := r.Shorten(folder("b"), r.Apply(folder("b")))
	last := got[len(got)-1]
	if len(got) != finding.MaxPerRule+1 || !finding.IsError(last) || !finding.Blocks(last) || !strings.HasPrefix(last.Message, "2 more") {
		t.Errorf("got %d findings, ending in %+v", len(got), last)
	}
}
