package linttest

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

// Case breaks one rule, and no other of its suite.
type Case struct {
	Rule string
	// Severity is finding.Error unless it is set.
	Severity finding.Severity
	// Says is part of the message, and Line part of the line that the finding names.
	Says, Line string
	Edit       edit.Edit
	// Implies names a rule that cannot but fail with this one.
	Implies string
	// On stands in for the subject of the table.
	On Subject
}

// A Subject checks an edited fixture with a suite. It returns the files under the names that findings give them.
type Subject func(t *testing.T, suite string, e edit.Edit) (fileset.Set, lint.Report)

// RunCases shows that the subject passes the suite, that each case breaks its rule, and that each rule has a case.
func RunCases(t *testing.T, suiteName string, subject Subject, cases []Case) {
	t.Helper()
	suite := rules.Suites[slices.IndexFunc(rules.Suites, func(s rules.Suite) bool { return s.Name == suiteName })]
	_, undamaged := subject(t, suite.Name, edit.All())
	Passes(t, undamaged)

	for _, c := range cases {
		if c.On == nil {
			c.On = subject
		}
		c.Severity = cmp.Or(c.Severity, finding.Error)
		t.Run(c.Rule+"/"+c.Says, func(t *testing.T) { c.run(t, suite) })
	}

	for _, r := range suite.Rules {
		if !slices.ContainsFunc(cases, func(c Case) bool { return c.Rule == r.Name }) {
			t.Errorf("no case breaks %s", r.Name)
		}
	}
}

func (c Case) run(t *testing.T, suite rules.Suite) {
	files, report := c.On(t, suite.Name, c.Edit)

	for _, f := range report.Findings {
		if c.forbids(f, suite) {
			t.Errorf("%s is broken too", f.Rule)
		}
		if f.Remedy == "" || f.File == "" {
			t.Errorf("incomplete: %+v", f)
		}
	}

	matched := slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return c.matches(f, files) })
	if !matched || t.Failed() {
		t.Errorf("want %s %q at %q, got:\n%s", c.Severity, c.Says, c.Line, Written(t, report, "text"))
	}
}

// forbids lets an error bring the warnings of other rules with it.
func (c Case) forbids(f finding.Finding, suite rules.Suite) bool {
	expected := f.Rule == c.Rule || f.Rule == c.Implies
	inSuite := slices.ContainsFunc(suite.Rules, func(r rules.Rule) bool { return r.Name == f.Rule })
	asSevere := finding.IsError(f) || c.Severity == finding.Warning
	return inSuite && asSevere && !expected
}

func (c Case) matches(f finding.Finding, files fileset.Set) bool {
	if f.Rule != c.Rule || f.Severity != c.Severity || !strings.Contains(f.Message, c.Says) {
		return false
	}
	linesFromOne := strings.Split("\n"+string(files[f.File]), "\n")
	return strings.Contains(linesFromOne[f.Line], c.Line)
}

// OnBundle checks the Bundle, as an image with the right labels.
func OnBundle(t *testing.T, suite string, e edit.Edit) (fileset.Set, lint.Report) {
	labels := load.ReadBundle(load.Source{Name: "."}, Bundle(t).FS(), load.NewCache()).Annotations
	files := Bundle(t, e)
	return files, CheckSource(t, Checker(t, suite), load.Source{Name: ".", Labels: labels}, files.FS())
}

// OnCatalog checks the Catalog, in one run with the Bundle.
func OnCatalog(t *testing.T, suite string, e edit.Edit) (fileset.Set, lint.Report) {
	c := Checker(t, suite)
	bundle := c.Bundle("bundle", Bundle(t).FS())
	files := Catalog(t, e)
	return files, c.Catalog(".", files.FS(), bundle)
}

// OnOperator checks the Operator.
func OnOperator(t *testing.T, suite string, e edit.Edit) (fileset.Set, lint.Report) {
	files := Operator(t, e)
	return files.Under("widgets"), Checker(t, suite).OperatorFolder("widgets", files.FS())
}
