package check

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSelection(t *testing.T) {
	files := fixture(t, "bundle").FS()
	for selection, want := range map[string]struct{ ran, not []string }{
		"":                        {[]string{"basic-check-spec", "bundle-csv", "categories", "deployment"}, []string{"check_required_fields", "opm-validate"}},
		"scorecard":               {[]string{"basic-check-spec"}, []string{"bundle-load", "deployment"}},
		"operatorframework":       {[]string{"bundle-csv", "categories"}, []string{"deployment"}},
		"private-key, community,": {[]string{"private-key", "check_required_fields"}, []string{"deployment"}},
	} {
		ran := checker(t, selection).Bundle("b", files).Rules()
		for _, name := range slices.Concat(want.ran, want.not) {
			if slices.Contains(ran, name) != slices.Contains(want.ran, name) {
				t.Errorf("selecting %q is wrong about %s: ran %v", selection, name, ran)
			}
		}
	}
}

func TestNewRefuses(t *testing.T) {
	for want, options := range map[string]Options{
		`no suite or rule "scorcard"; the nearest is "scorecard"`:    {Select: []string{"scorcard"}},
		`"olmv1": there is no such rule; the nearest is "olm-v1"`:    {Waivers: []Waiver{{"olmv1", "v0 only"}}},
		"cannot waive olm-v1 without a reason":                       {Waivers: []Waiver{{"olm-v1", " "}}},
		"cannot waive bundle-load: the other rules depend on it":     {Waivers: []Waiver{{"bundle-load", "why not"}}},
		"there is no catalog to compare with in testdata/bundle":     {Against: []Target{folderTarget("testdata/bundle", bundleTarget)}},
		"reading the earlier catalog: testdata/bundle/manifests/crd": {Against: []Target{folderTarget("testdata/bundle", catalogTarget)}},
	} {
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAWaiverSetsFindingsAsideAndSaysSo(t *testing.T) {
	c, err := New(Options{Waivers: []Waiver{{"categories", "There is none for games."}}})
	if err != nil {
		t.Fatal(err)
	}
	files := fixture(t, "bundle", swap(csvPath, "Application Runtime", "Games")).FS()
	report := Merge(c.Bundle("a", files), c.Bundle("b", files))
	if report.Failed(true) {
		t.Errorf("failed with %v", report.Findings)
	}
	if report.Waived() != 2 {
		t.Errorf("counted %d waived findings, want 2", report.Waived())
	}
	for _, format := range Formats() {
		if out := written(t, report, format); !strings.Contains(out, "categories is waived (2 findings): There is none for games.") {
			t.Errorf("%s is silent about the waiver:\n%s", format, out)
		}
	}
}

func TestWarningsFailOnlyAStrictRun(t *testing.T) {
	report := checker(t).Bundle("b", fixture(t, "bundle", inSpec("colour: red")).FS())
	if report.Failed(false) || !report.Failed(true) {
		t.Error(written(t, report, "text"))
	}
}

func TestAnUnreadableSubjectFailsWhateverIsSelected(t *testing.T) {
	for r := range allRules() {
		c := checker(t, r.name)
		if !c.Bundle("b", fixture(t, "bundle", put(csvPath, "[")).FS()).Failed(false) || !c.Catalog("c", fixture(t, "catalog", put(catalogPath, "[")).FS()).Failed(false) {
			t.Errorf("passes with only %s selected", r.name)
		}
	}
}

func TestEveryFindingComesAtOnce(t *testing.T) {
	report := checker(t, "bundle,installable").Bundle("b", fixture(t, "bundle",
		put(servicePath, "a: b: c"), swap(crdPath, "type: integer", "type: whole"), swap(csvPath, "{app: widgets}", "{app: gears}")).FS())
	var got []string
	for _, f := range report.Findings {
		got = append(got, f.File+" "+f.Rule)
	}
	want := []string{"b/manifests/crd.yaml crd-accepted", "b/manifests/csv.yaml deployment", "b/manifests/service.yaml bundle-load"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// These look like faults, and are none.
func TestWhatMustPass(t *testing.T) {
	binding := "roleRef: {kind: ClusterRole, name: view}\nsubjects: [{kind: ServiceAccount, name: operator}]\n"
	for name, e := range map[string]edit{
		"a rebuild":              all(inSpec(`release: "1"`), swap(csvPath, "widgets.v1.2.0", "widgets-v1.2.0-1")),
		"a placeholder for keys": object("v1", "ConfigMap", "data:\n  help: |\n    -----BEGIN PRIVATE KEY-----\n    ...\n    -----END PRIVATE KEY-----\n"),
		"a certificate":          object("v1", "ConfigMap", "data:\n  ca: |\n    "+strings.ReplaceAll(strings.ReplaceAll(keyShaped(""), "PRIVATE KEY", "CERTIFICATE"), "\n", "\n    ")),
		"rights from a binding":  all(swap(csvPath, "- {apiGroups: [example.com], resources: [widgets], verbs: [get, list, watch]}", "  []"), object("rbac.authorization.k8s.io/v1", "RoleBinding", binding)),
		"a CRD's stale status":   add(crdPath, "status:\n  acceptedNames: {kind: '', plural: ''}\n  storedVersions: []\n"),
		"a path with no index":   swap(csvPath, "ports[0].number", "ports.number"),
		"anchors and merges":     swap(csvPath, "matchLabels: {app", "matchLabels: &pods {app", "labels: {app: widgets}", "labels: {<<: *pods, tier: operator}"),
	} {
		if report := checker(t).Bundle("b", fixture(t, "bundle", e).FS()); report.Failed(true) {
			t.Errorf("%s:\n%s", name, written(t, report, "text"))
		}
	}
}

func TestAnEntryMayMatchAnyFormOfItsBundle(t *testing.T) {
	c := checker(t, "catalog")
	moved := c.Bundle("moved", fixture(t, "bundle", swap(csvPath, "widgets/widget:", "elsewhere/widget:")).FS())
	pinned := c.Bundle("pinned", fixture(t, "bundle", swap(csvPath, "widget:v1.2.0", "widget@sha256:"+strings.Repeat("0", 64))).FS())
	files := fixture(t, "catalog").FS()
	if !c.Catalog("c", files, moved).Failed(false) || c.Catalog("c", files, moved, pinned).Failed(true) {
		t.Error("want a failure beside the moved bundle alone, and none once the pinned one is there")
	}
}

func TestReportsAreTheSameEveryTime(t *testing.T) {
	c := checker(t)
	files := fixture(t, "bundle", withSpec(`{"a": 1, "b": 2, "c": 3}`), asV1beta1, object("scheduling.k8s.io/v1beta1", "PriorityClass", "")).FS()
	reports := make([]Report, 8)
	var group sync.WaitGroup
	for i := range reports {
		group.Go(func() { reports[i] = c.Bundle("b", files) })
	}
	group.Wait()
	for _, report := range reports {
		if diff := cmp.Diff(written(t, reports[0], "json"), written(t, report, "json")); diff != "" || len(report.Findings) < 5 {
			t.Fatalf("%d findings\n%s", len(report.Findings), diff)
		}
	}
}
