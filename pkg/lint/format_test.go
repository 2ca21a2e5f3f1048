package lint_test

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	scorecardapi "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestTextAndAnnotations(t *testing.T) {
	const (
		message = "csv.Spec.MinKubeVersion has an invalid value: v1.30"
		remedy  = "Set spec.minKubeVersion to a full version with no v, such as 1.30.0."
		verdict = "Installs: no, because of 1 finding\nUpgrades: unknown, because no catalog was checked\nAdvice:   0 findings\n"
		table   = "RULE                               ERRORS  WARNINGS  TARGETS  BLOCKS OLM\n" +
			"bundle-csv, olm-bundle-validation  1       0         1        install\n\n"
		summary = "Checked 1 bundle with 12 rules: 1 error, 0 warnings.\n"
	)
	files := linttest.Bundle(t, edit.CSV.Swap("1.30.0", "v1.30"))
	report := linttest.Checker(t, "scorecard,bundle").Bundle("my bundle, 100%", files.FS())

	for name, want := range map[string]string{
		"text": verdict + "\nmy bundle, 100%/manifests/csv.yaml:33: error: " + message + " [bundle-csv, olm-bundle-validation]\n" +
			"    fix: " + remedy + "\n\n" + table + summary,
		"github": verdict + "::error file=my bundle%2C 100%25/manifests/csv.yaml,line=33,title=bundle-csv%2C olm-bundle-validation::" +
			message + "%0AFix: " + remedy + "\n" + summary,
	} {
		if diff := cmp.Diff(want, linttest.Written(t, report, name)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAnUnknownFormatIsRefused(t *testing.T) {
	err := lint.Report{}.Write(io.Discard, "yaml")
	if err == nil || !strings.Contains(err.Error(), "text, json, junit, github") {
		t.Errorf("got %v", err)
	}
}

func decodeTestList(t *testing.T, text string) scorecardapi.TestList {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()

	var list struct {
		scorecardapi.TestList
		Verdict  lint.Verdict
		Blockers []json.RawMessage
	}
	fixture.Must(t, decoder.Decode(&list))
	if list.Kind != "TestList" || list.APIVersion != scorecardapi.GroupVersion.String() {
		t.Fatalf("got %v", list.TypeMeta)
	}
	return list.TestList
}

// The states are those that the real tests give: see test/validate.
func TestJSONIsScorecardsTestList(t *testing.T) {
	rules := rules.Suites[0].Rules
	for want, e := range map[string]edit.Edit{
		"pass pass pass pass pass pass":           edit.All(),
		"pass pass fail pass fail pass":           edit.ExampleSpec(`{"weight": 3}`),
		"fail fail error pass error error":        edit.ExampleSpec(`{,}`),
		"error fail error error error error fail": edit.File("manifests/.hidden").Put(""),
		"pass pass error pass error pass":         edit.ExampleSpec(`"large"`),
	} {
		report := linttest.CheckBundle(t, linttest.Bundle(t, e).FS(), "scorecard")

		var states []string
		for i, test := range decodeTestList(t, linttest.Written(t, report, "json")).Items {
			result := test.Status.Results[0]
			misplaced := i < len(rules) && result.Name != rules[i].Name
			passed := result.State == scorecardapi.PassState
			if misplaced || passed != (len(result.Errors) == 0) {
				t.Errorf("result %d is %+v", i, result)
			}
			states = append(states, string(result.State))
		}
		if got := strings.Join(states, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// junitElement is a testsuites element, or a testsuite in it.
type junitElement struct {
	Name     string         `xml:"name,attr"`
	Tests    int            `xml:"tests,attr"`
	Failures int            `xml:"failures,attr"`
	Errors   int            `xml:"errors,attr"`
	Skipped  int            `xml:"skipped,attr"`
	Suites   []junitElement `xml:"testsuite"`
}

func TestJUnitCounts(t *testing.T) {
	report := linttest.CheckBundle(t, linttest.Bundle(t, edit.ExampleSpec(`{,}`)).FS(), "scorecard,private-key")
	var got junitElement
	fixture.Must(t, xml.Unmarshal([]byte(linttest.Written(t, report, "junit")), &got))

	want := junitElement{Name: "agones-olm validate", Tests: 7, Failures: 2, Errors: 3, Suites: []junitElement{
		{Name: "scorecard", Tests: 6, Failures: 2, Errors: 3},
		{Name: "installable", Tests: 1},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRuleReference(t *testing.T) {
	fixture.Golden(t, "../../docs/rules.md", lint.RuleReference())
}
