package check

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

func (r Report) writeJSON(w io.Writer) error {
	list := scorecard.NewTestList()
	list.Items = []scorecard.Test{}
	for _, res := range r.results() {
		verdict := scorecard.TestResult{
			Name: res.name, State: scorecard.PassState, Log: res.waiver(),
			Errors: res.failures(), Suggestions: describeAll(res.warnings),
		}
		if res.undecided() {
			verdict.State = scorecard.ErrorState
		} else if len(res.errors) > 0 {
			verdict.State = scorecard.FailState
		}
		test := scorecard.NewTest()
		test.Spec.Entrypoint = []string{"agones-olm", "validate", "--select", res.name}
		test.Spec.Labels = map[string]string{"suite": res.suite, "test": res.name + "-test"}
		test.Status.Results = []scorecard.TestResult{verdict}
		list.Items = append(list.Items, test)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(list)
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (r Report) writeJUnit(w io.Writer) error {
	doc := junitSuites{junitCounts: junitCounts{Name: "agones-olm validate"}}
	for _, res := range r.results() {
		if n := len(doc.Suites); n == 0 || doc.Suites[n-1].Name != res.suite {
			doc.Suites = append(doc.Suites, junitSuite{junitCounts: junitCounts{Name: res.suite}})
		}
		test := junitCase{Name: res.name, Class: res.suite, Output: strings.Join(describeAll(res.warnings), "\n")}
		failures := res.failures()
		detail := &junitMessage{text.Count(len(failures), "error"), strings.Join(failures, "\n")}
		switch {
		case res.undecided():
			test.Error = detail
		case len(failures) > 0:
			test.Failure = detail
		case res.reason != "":
			test.Skipped = &junitMessage{Message: res.waiver()}
		}
		suite := &doc.Suites[len(doc.Suites)-1]
		suite.Cases = append(suite.Cases, test)
		suite.add(test)
		doc.add(test)
	}
	text, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (c *junitCounts) add(test junitCase) {
	c.Tests++
	switch {
	case test.Error != nil:
		c.Errors++
	case test.Failure != nil:
		c.Failures++
	case test.Skipped != nil:
		c.Skipped++
	}
}

func (r result) failures() []string {
	if r.blocked {
		return append(describeAll(r.errors), notRun)
	}
	return describeAll(r.errors)
}

func describeAll(findings []Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.describe())
	}
	return lines
}
