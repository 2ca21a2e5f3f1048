package linttest

import (
	"context"
	"io/fs"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// Checker returns a checker of the selected suites and rules.
func Checker(t testing.TB, selection ...string) *lint.Checker {
	t.Helper()
	return CheckerWith(t, lint.Options{Select: selection})
}

// CheckerWith ends the test if the options are refused.
func CheckerWith(t testing.TB, options lint.Options) *lint.Checker {
	t.Helper()
	c, err := lint.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// CheckBundle checks the bundle in fsys, under the name ".".
func CheckBundle(t testing.TB, fsys fs.FS, selection ...string) lint.Report {
	t.Helper()
	return CheckSource(t, Checker(t, selection...), load.Source{Name: "."}, fsys)
}

// CheckCatalog checks the catalog in fsys, under the name ".".
func CheckCatalog(t testing.TB, fsys fs.FS, selection ...string) lint.Report {
	t.Helper()
	return Checker(t, selection...).Catalog(".", fsys)
}

// CheckTargets finds what the arguments stand for, and checks it in one run.
func CheckTargets(t testing.TB, c *lint.Checker, pull load.Pull, args ...string) lint.Report {
	t.Helper()
	var targets []load.Target
	for _, arg := range args {
		found, err := load.FindTargets(arg, pull)
		if err != nil {
			t.Fatal(err)
		}
		targets = append(targets, found...)
	}

	report, err := c.Targets(t.Context(), targets)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// CheckSource checks a bundle as if it had been found there.
func CheckSource(t testing.TB, c *lint.Checker, source load.Source, fsys fs.FS) lint.Report {
	t.Helper()
	read := func(cache *load.Cache) *load.Bundle { return load.ReadBundle(source, fsys, cache) }
	report, err := c.Targets(t.Context(), []load.Target{load.BundleTarget{Name: source.Name, Read: read}})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// Earlier makes a catalog into a value for lint.Options.Against. Its name is old.
func Earlier(files fileset.Set) []load.Target {
	read := func() *load.Catalog { return load.ReadCatalog("old", files.FS()) }
	return []load.Target{load.CatalogTarget{Name: "old", Read: read}}
}

// Written returns a report in one of the formats.
func Written(t testing.TB, report lint.Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Passes fails the test if the report has any finding.
func Passes(t testing.TB, report lint.Report) {
	t.Helper()
	if report.Failed(true) {
		t.Errorf("want no findings, got:\n%s", Written(t, report, "text"))
	}
}

// Refuses fails the test unless the report has an error, and want is in its text.
func Refuses(t testing.TB, report lint.Report, want string) {
	t.Helper()
	got := Written(t, report, "text")
	if !report.Failed(false) || !strings.Contains(got, want) {
		t.Errorf("want an error, and %q in:\n%s", want, got)
	}
}

// ExpectErrors compares the errors among the findings with want, which has a line "RULE: MESSAGE" for each.
func ExpectErrors(t testing.TB, findings []finding.Finding, want string) {
	t.Helper()
	var lines []string
	for _, f := range findings {
		if finding.IsError(f) {
			lines = append(lines, f.Rule+": "+f.Message)
		}
	}
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// OPMAccepts asks opm's own loader and validation.
func OPMAccepts(catalog fileset.Set) bool {
	config, err := declcfg.LoadFS(context.Background(), catalog.FS())
	if err != nil {
		return false
	}
	_, err = declcfg.ConvertToModel(*config)
	return err == nil
}
