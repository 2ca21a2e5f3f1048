package check

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	testfixture "github.com/agones-operator/agones-olm/test/fixture"
)

// ruleCase breaks one rule, and no other of its suite.
type ruleCase struct {
	rule     string
	severity Severity
	// says is part of the message, and points is part of the line that the finding names.
	says, points string
	edit         edit
}

// ruleCases pairs each table with the way to check its fixture.
var ruleCases = []struct {
	cases []ruleCase
	run   func(t *testing.T, suite string, e edit) (fileset.Set, Report)
}{
	{bundleCases, func(t *testing.T, suite string, e edit) (fileset.Set, Report) {
		files := fixture(t, "bundle", e)
		b := loadBundle(".", files.FS())
		b.labels = map[string]string{
			mediaTypeKey: "registry+v1", manifestsKey: "manifests/", metadataKey: "metadata/", packageKey: "widgets", channelsKey: "stable",
		}
		return files, checker(t, suite).checkBundle(b)
	}},
	{catalogCases, func(t *testing.T, suite string, e edit) (fileset.Set, Report) {
		files, earlier := fixture(t, "catalog", e), fixture(t, "catalog")
		c, err := New(Options{Select: []string{suite}})
		if _, compare := files[ignoreFile]; compare {
			against := Target{name: "old", kind: catalogTarget, open: func() (fs.FS, error) { return earlier.FS(), nil }}
			c, err = New(Options{Select: []string{suite}, Against: []Target{against}})
		}
		if err != nil {
			t.Fatal(err)
		}
		return files, c.Catalog(".", files.FS(), c.Bundle("bundle", fixture(t, "bundle").FS()))
	}},
	{submissionCases, func(t *testing.T, suite string, e edit) (fileset.Set, Report) {
		files := fileset.Set{}
		all(put(ciFile, fbcCI), versionOf("1.2.0"), e)(t, files)
		return files.Under("widgets"), checker(t, suite).Submission("widgets", files.FS())
	}},
}

func TestFixturesPassEveryRule(t *testing.T) {
	for _, table := range ruleCases {
		_, report := table.run(t, "scorecard,operatorframework,installable,catalog,community", all())
		if report.Failed(true) || len(report.Rules()) == 0 {
			t.Error(written(t, report, "text"))
		}
	}
}

func TestEachCaseBreaksOnlyItsRule(t *testing.T) {
	for _, table := range ruleCases {
		for _, tc := range table.cases {
			t.Run(tc.rule+"/"+tc.says, func(t *testing.T) {
				want, _ := ruleNamed(tc.rule)
				files, report := table.run(t, want.suite, tc.edit)
				matched := false
				for _, f := range report.Findings {
					// In scorecard itself, whatever basic-check-spec notices also fails olm-spec-descriptors.
					implied := tc.rule == "basic-check-spec" && f.Rule == "olm-spec-descriptors"
					if other, _ := ruleNamed(f.Rule); f.Rule != tc.rule && !implied && other.suite == want.suite && (f.isError() || tc.severity == Warning) {
						t.Errorf("%s is broken too", f.Rule)
					}
					if f.Remedy == "" || f.File == "" {
						t.Errorf("incomplete: %+v", f)
					}
					line := strings.Split("\n"+string(files[f.File]), "\n")[f.Line]
					matched = matched || f.Rule == tc.rule && f.Severity == tc.severity && strings.Contains(f.Message, tc.says) && strings.Contains(line, tc.points)
				}
				if !matched || t.Failed() {
					t.Errorf("want %s %q at %q, got:\n%s", tc.severity, tc.says, tc.points, written(t, report, "text"))
				}
			})
		}
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	cases := slices.Concat(bundleCases, catalogCases, submissionCases)
	for r := range allRules() {
		fileRule := r.takes(&bundle{}) || r.takes(&catalog{}) || r.takes(&submission{})
		if fileRule && !slices.ContainsFunc(cases, func(tc ruleCase) bool { return tc.rule == r.name }) {
			t.Errorf("no case breaks %s", r.name)
		}
	}
}

func TestRulesAreDescribed(t *testing.T) {
	var list strings.Builder
	if err := WriteRules(&list); err != nil {
		t.Fatal(err)
	}
	for r := range allRules() {
		if r.about == "" || r.remedy == "" || !strings.Contains(list.String(), "\n  "+r.name+"\n") {
			t.Errorf("%s lacks a description, a remedy or its place in the list", r.name)
		}
	}
	if names := Selectable(); !distinctAndSome(names) {
		t.Errorf("a name is used twice in %v", names)
	}
}

func TestRuleReference(t *testing.T) {
	testfixture.Golden(t, "../../docs/rules.md", string(ruleReference()))
}

func TestAPanicBecomesAFinding(t *testing.T) {
	r := rule{name: "fragile", remedy: "Report it.", probe: on(func(*bundle) []Finding { panic("no icon") })}
	want := []Finding{{Rule: "fragile", Severity: Error, File: "b", Message: "the check could not finish: no icon", Remedy: "Report it.", aborted: true}}
	if got := r.apply(&bundle{name: "b"}); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAnErrorPastTheCapStillFails(t *testing.T) {
	r := rule{probe: on(func(*bundle) (found []Finding) {
		for line := range maxFindingsPerRule + 1 {
			found = append(found, place{"a", line}.warnf("doubt"))
		}
		return append(found, place{"z", 1}.errorf("fault"))
	})}
	got := r.apply(&bundle{})
	if last := got[len(got)-1]; len(got) != maxFindingsPerRule+1 || !last.isError() || !strings.HasPrefix(last.Message, "2 more") {
		t.Errorf("got %d findings, ending in %+v", len(got), last)
	}
}
