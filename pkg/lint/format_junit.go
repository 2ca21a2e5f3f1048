package lint

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
)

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
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	// Properties hold the whole run's verdict, for which the root element has no place.
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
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

func writeJUnit(w io.Writer, r shownReport) error {
	doc := junitSuites{junitCounts: junitCounts{Name: "agones-olm validate"}}

	verdict := []junitProperty{
		{"installs", string(r.Verdict.Installs)},
		{"upgrades", string(r.Verdict.Upgrades)},
		{"advice", strconv.Itoa(r.Verdict.Advice)},
	}

	var suite *junitSuite
	for _, result := range r.Results {
		if suite == nil || suite.Name != result.Suite {
			suite = &junitSuite{junitCounts: junitCounts{Name: result.Suite}, Properties: verdict}
			doc.Suites = append(doc.Suites, suite)
		}

		test := junitCaseOf(result)
		suite.Cases = append(suite.Cases, test)
		suite.count(test)
		doc.count(test)
	}

	data, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func junitCaseOf(r ruleResult) junitCase {
	test := junitCase{Name: r.Rule, Class: r.Suite}
	notes := describe(r.Warnings)
	if !r.whollyWaived() {
		notes = append(notes, r.setAside()...)
	}
	test.Output = strings.Join(notes, "\n")

	failures := r.failures()
	detail := &junitMessage{Message: text.Count(len(failures), "error"), Text: strings.Join(failures, "\n")}
	switch {
	case r.undecided():
		test.Error = detail
	case len(failures) > 0:
		test.Failure = detail
	case r.whollyWaived():
		test.Skipped = &junitMessage{Message: strings.Join(r.setAside(), "\n")}
	}
	return test
}

func (c *junitCounts) count(test junitCase) {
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
