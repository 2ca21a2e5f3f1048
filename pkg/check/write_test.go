package check

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
)

func TestTextAndAnnotations(t *testing.T) {
	report := checker(t, "scorecard,bundle").Bundle("my bundle, 100%", fixture(t, "bundle", swap(csvPath, "1.30.0", "v1.30")).FS())
	const message, remedy = "csv.Spec.MinKubeVersion has an invalid value: v1.30", "Set spec.minKubeVersion to a full version with no v, such as 1.30.0."
	const last = "Checked 1 bundle with 12 rules: 1 error, 0 warnings.\n"
	for format, want := range map[string]string{
		"text": "my bundle, 100%/manifests/csv.yaml:33: error: " + message + " [bundle-csv, olm-bundle-validation]\n    fix: " + remedy + "\n" + last,
		"github": "::error file=my bundle%2C 100%25/manifests/csv.yaml,line=33,title=bundle-csv%2C olm-bundle-validation::" +
			message + "%0AFix: " + remedy + "\n" + last,
	} {
		if diff := cmp.Diff(want, written(t, report, format)); diff != "" {
			t.Errorf("%s: %s", format, diff)
		}
	}
	if err := report.Write(io.Discard, "yaml"); err == nil || !strings.Contains(err.Error(), "text, json, junit, github") {
		t.Errorf("got %v for an unknown format", err)
	}
}

// The states are those that the real tests give: see test/validate.
func TestJSONIsScorecardsTestList(t *testing.T) {
	for want, e := range map[string]edit{
		"pass pass pass pass pass pass":           all(),
		"pass pass fail pass fail pass":           withSpec(`{"weight": 3}`),
		"fail fail error pass error error":        withSpec(`{,}`),
		"error fail error error error error fail": put("manifests/.hidden", ""),
		"pass pass error pass error pass":         withSpec(`"large"`),
	} {
		decoder := json.NewDecoder(strings.NewReader(written(t, checker(t, "scorecard").Bundle("b", fixture(t, "bundle", e).FS()), "json")))
		decoder.DisallowUnknownFields()
		var list scorecard.TestList
		if err := decoder.Decode(&list); err != nil || list.Kind != "TestList" || list.APIVersion != scorecard.GroupVersion.String() {
			t.Fatalf("got %v, %v", list.TypeMeta, err)
		}
		var states []string
		for i, test := range list.Items {
			result := test.Status.Results[0]
			if i < len(scorecardSuite.rules) && result.Name != scorecardSuite.rules[i].name || (result.State == scorecard.PassState) != (len(result.Errors) == 0) {
				t.Errorf("result %d is %+v", i, result)
			}
			states = append(states, string(result.State))
		}
		if got := strings.Join(states, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJUnitCounts(t *testing.T) {
	var got junitSuites
	report := checker(t, "scorecard,private-key").Bundle("b", fixture(t, "bundle", withSpec(`{,}`)).FS())
	if err := xml.Unmarshal([]byte(written(t, report, "junit")), &got); err != nil {
		t.Fatal(err)
	}
	want := []junitCounts{{"agones-olm validate", 7, 2, 3, 0}, {"scorecard", 6, 2, 3, 0}, {"installable", 1, 0, 0, 0}}
	if diff := cmp.Diff(want, []junitCounts{got.junitCounts, got.Suites[0].junitCounts, got.Suites[1].junitCounts}); diff != "" {
		t.Error(diff)
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{
		"\x1b[2J\x1b]0;title\a", "x\n::set-output name=a::b", "x\r::stop-commands::t", " ::error::x", ":", "a ##[error]b", "]]></failure><x>&", "\x00\ufffe\xff", "\u009b31m\u202e\u2028",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		report := Report{
			Findings: []Finding{{Rule: "deployment", Severity: Error, File: text, Line: 1, Message: text, Remedy: text}},
			outcomes: map[string]outcome{"olm-v1": {waived: 1, reason: text + "."}},
		}
		for format, commands := range map[string]int{"text": 0, "github": 1, "json": 0, "junit": 0} {
			out := written(t, report, format)
			if strings.Contains(out, "##[") || strings.ContainsFunc(out, func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }) {
				t.Errorf("%s has a marker or a control character: %q", format, out)
			}
			for line := range strings.Lines(out) {
				if strings.HasPrefix(strings.TrimSpace(line), "::") {
					commands--
				}
			}
			if commands != 0 || format == "json" && !json.Valid([]byte(out)) || format == "junit" && xml.Unmarshal([]byte(out), &junitSuites{}) != nil {
				t.Errorf("%s is broken: %q", format, out)
			}
		}
	})
}
