package lint_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

func TestFixturesPassEveryRule(t *testing.T) {
	// The fixture has the layout that OpenShift's repository takes, which OperatorHub.io's refuses.
	var suites []string
	for _, suite := range rules.Suites {
		if suite.Name != "operatorhub-io" {
			suites = append(suites, suite.Name)
		}
	}

	for _, subject := range []linttest.Subject{linttest.OnBundle, linttest.OnCatalog, linttest.OnOperator} {
		_, report := subject(t, strings.Join(suites, ","), edit.All())
		linttest.Passes(t, report)
		if len(report.Rules()) == 0 {
			t.Error("no rule ran")
		}
	}
}

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		selection    string
		ran, skipped []string
	}{
		{"", []string{"basic-check-spec", "bundle-csv", "categories", "deployment"}, []string{"check_required_fields", "opm-validate"}},
		{"scorecard", []string{"basic-check-spec"}, []string{"bundle-load", "deployment"}},
		{"operatorframework", []string{"bundle-csv", "categories"}, []string{"deployment"}},
		{"private-key, community,", []string{"private-key", "check_required_fields"}, []string{"deployment"}},
	} {
		ran := linttest.CheckBundle(t, linttest.Bundle(t).FS(), c.selection).Rules()
		for _, name := range slices.Concat(c.ran, c.skipped) {
			if slices.Contains(ran, name) != slices.Contains(c.ran, name) {
				t.Errorf("selecting %q is wrong about %s: ran %v", c.selection, name, ran)
			}
		}
	}
}

func TestNewRefuses(t *testing.T) {
	waiving := func(rule, reason string) lint.Options {
		return lint.Options{Waivers: []lint.Waiver{{Rule: rule, Reason: reason}}}
	}

	for want, options := range map[string]lint.Options{
		`no suite or rule "scorcard"; the nearest is "scorecard"`: {Select: []string{"scorcard"}},
		`"olmv1": there is no such rule; the nearest is "olm-v1"`: waiving("olmv1", "v0 only"),
		"cannot waive olm-v1 without a reason":                    waiving("olm-v1", " "),
		`for the object "metrics": write KIND/NAME`:               {Waivers: []lint.Waiver{{Rule: "olm-v1", Reason: "v0", Object: "metrics"}}},
		"cannot waive bundle-load: the other rules depend on it":  waiving("bundle-load", "why not"),
		"there is no catalog to compare with in old":              {Against: []load.Target{load.BundleTarget{Name: "old"}}},
		"reading the earlier catalog: old/manifests/crd":          {Against: linttest.Earlier(linttest.Bundle(t))},
	} {
		if _, err := lint.New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWarningsFailOnlyAStrictRun(t *testing.T) {
	report := linttest.CheckBundle(t, linttest.Bundle(t, edit.InSpec("colour: red")).FS())
	if report.Failed(false) || !report.Failed(true) {
		t.Error(linttest.Written(t, report, "text"))
	}
}

func TestAnUnreadableSubjectFailsWhateverIsSelected(t *testing.T) {
	bundle := linttest.Bundle(t, edit.CSV.Put("[")).FS()
	catalog := linttest.Catalog(t, edit.Catalog.Put("[")).FS()
	for _, name := range lint.Selectable() {
		if !linttest.CheckBundle(t, bundle, name).Failed(false) {
			t.Errorf("the bundle passes with only %s selected", name)
		}
		if !linttest.CheckCatalog(t, catalog, name).Failed(false) {
			t.Errorf("the catalog passes with only %s selected", name)
		}
	}
}

func TestEveryFindingComesAtOnce(t *testing.T) {
	files := linttest.Bundle(t,
		edit.Service.Put("a: b: c"),
		edit.CRD.Swap("type: integer", "type: whole"),
		edit.CSV.Swap("{app: widgets}", "{app: gears}"),
	)

	var got []string
	for _, f := range linttest.CheckBundle(t, files.FS(), "bundle,installable").Findings {
		got = append(got, f.File+" "+f.Rule)
	}
	want := []string{"manifests/crd.yaml crd-accepted", "manifests/csv.yaml deployment", "manifests/service.yaml bundle-load"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReportsAreTheSameEveryTime(t *testing.T) {
	c := linttest.Checker(t)
	files := linttest.Bundle(t,
		edit.ExampleSpec(`{"a": 1, "b": 2, "c": 3}`),
		edit.AsV1beta1(),
		edit.Object("scheduling.k8s.io/v1beta1", "PriorityClass", ""),
	).FS()

	reports := make([]lint.Report, 8)
	var group sync.WaitGroup
	for i := range reports {
		group.Go(func() { reports[i] = c.Bundle("b", files) })
	}
	group.Wait()

	first := linttest.Written(t, reports[0], "json")
	for _, report := range reports {
		diff := cmp.Diff(first, linttest.Written(t, report, "json"))
		if diff != "" || len(report.Findings) < 5 {
			t.Fatalf("%d findings\n%s", len(report.Findings), diff)
		}
	}
}
