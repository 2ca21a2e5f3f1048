//go:build compat

package compat

import (
	"maps"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// These tests show that the check fails on each kind of break, and on nothing else.

// toy is a small module with this one's name and dependencies.
type toy map[string]string

func (files toy) write(t *testing.T) tree {
	source := tree(t.TempDir())
	for _, name := range []string{"go.mod", "go.sum"} {
		fixture.WriteFile(t, source.path(t, name), fixture.ReadFile(t, today.path(t, name)))
	}
	for name, text := range files {
		text = strings.ReplaceAll(text, "MODULE", "github.com/agones-operator/agones-olm")
		fixture.WriteFile(t, source.path(t, name), text)
	}
	return source
}

// change replaces a text in one file. broken is part of what the check must then say, or empty if it must pass.
type change struct{ old, replacement, broken string }

func (files toy) with(t *testing.T, name string, c change) tree {
	files = maps.Clone(files)
	files[name] = replaced(t, files[name], c.old, c.replacement)
	return files.write(t)
}

func (c change) expect(t *testing.T, complaints []string) {
	t.Helper()
	said := strings.Join(complaints, "\n")
	if c.broken == "" && said != "" {
		t.Errorf("a compatible change is refused: %s", said)
	}
	if !strings.Contains(said, c.broken) {
		t.Errorf("want %q, got %q", c.broken, said)
	}
}

const toyTypes = `
import "io"
type Severity string
const Error Severity = "error"
type Place struct{ Line int }
type Finding struct {
	Place
	Rule string
	Severity Severity
	note string
}
func (f Finding) Write(w io.Writer) error { return nil }
func (f *Finding) Waive() {}
type Source interface{ Read() Finding }
`

const toyAliases = `package check
import "MODULE/pkg/internal/finding"
type (
	Severity = finding.Severity
	Place = finding.Place
	Finding = finding.Finding
	Source = finding.Source
)
const Error = finding.Error
`

// toyDefinitions takes Finding's fields from the moved type, and so must declare its methods again.
const toyDefinitions = `package check
import ("io"; "MODULE/pkg/internal/finding")
type Severity = finding.Severity
type Place = finding.Place
type Finding finding.Finding
const Error = Severity(finding.Error)
func (f Finding) Write(w io.Writer) error { return finding.Finding(f).Write(w) }
func (f *Finding) Waive() {}
type Source interface{ Read() Finding }
`

const toyUser = `package pipeline
import "MODULE/pkg/check"
const Share = 0.5
type List[T any] struct{ Items []T }
func (l List[T]) First() T { return l.Items[0] }
type hidden struct{ Count int }
func Run(strict bool) (List[check.Finding], hidden) { panic(0) }
`

const (
	front = "pkg/check/check.go"
	moved = "pkg/internal/finding/finding.go"
	user  = "pkg/pipeline/run.go"
)

// These three modules offer the same names.
var (
	inPlace = toy{front: "package check" + toyTypes, user: toyUser}
	aliased = toy{front: toyAliases, moved: "package finding" + toyTypes, user: toyUser}
	defined = toy{front: toyDefinitions, moved: "package finding" + toyTypes, user: toyUser}
)

func TestBreaksOfTypesDefinedFromInternalOnes(t *testing.T) {
	released := loadGoAPI(t, inPlace.write(t)).source

	for file, changes := range map[string]map[string]change{
		moved: {
			"nothing":               {"", "", ""},
			"field added":           {"Rule string", "Rule, Remedy string", ""},
			"unreached method gone": {"Waive()", "waive()", ""},
			"field removed":         {"Rule string", "", "Finding.Rule: removed"},
			"field retyped":         {"Rule string", "Rule int", "Finding.Rule: changed from string to int"},
			"promoted field gone":   {"Line int", "Row int", "Finding.Line: removed"},
		},
		front: {
			"method left behind":       {"func (f *Finding) Waive() {}", "", "Waive: removed"},
			"field's type left behind": {"Severity = finding.Severity", "Severity finding.Severity", "Severity: changed"},
		},
	} {
		for name, c := range changes {
			t.Run(name, func(t *testing.T) {
				changed := loadGoAPI(t, defined.with(t, file, c))
				c.expect(t, changed.breaks(t, released))
			})
		}
	}
}

func TestBreaksOfGoNames(t *testing.T) {
	released := loadGoAPI(t, inPlace.write(t)).source

	for name, c := range map[string]change{
		"nothing":            {"", "", ""},
		"field added":        {"Rule string", "Rule, Remedy string", ""},
		"method added":       {"type Source", "func (Finding) Fix() {}\ntype Source", ""},
		"private field gone": {"note string", "", ""},
		"field removed":      {"Rule string", "", "Finding.Rule: removed"},
		"field retyped":      {"Rule string", "Rule int", "Finding.Rule: changed from string to int"},
		"method removed":     {"Waive()", "waive()", "Waive: removed"},
		"method retyped":     {"w io.Writer", "w io.WriteCloser", "Write: changed"},
		"receiver a pointer": {"(f Finding) Write", "(f *Finding) Write", "Write: removed"},
		"not embedded":       {"\tPlace\n", "\tPlace Place\n", "Finding.Line: removed"},
		"not comparable":     {"note string", "note []string", "old is comparable, new is not"},
		"interface grown":    {"Read() Finding", "Read() Finding; Close()", "Close: added"},
		"constant changed":   {`"error"`, `"fatal"`, "Error: value changed"},
	} {
		t.Run(name+" in place", func(t *testing.T) {
			changed := loadGoAPI(t, inPlace.with(t, front, c))
			c.expect(t, changed.breaks(t, released))
		})
		t.Run(name+" behind an alias", func(t *testing.T) {
			changed := loadGoAPI(t, aliased.with(t, moved, c))
			c.expect(t, changed.breaks(t, released))
		})
	}

	for name, c := range map[string]change{
		"function added":          {"func Run", "func Plan() {}\nfunc Run", ""},
		"function removed":        {"func Run", "func run", "Run: removed"},
		"parameter added":         {"strict bool", "strict, dry bool", "Run: changed"},
		"field of a private type": {"Count int", "Total int", "hidden.Count: removed"},
		"generic method":          {"First()", "Head()", "First: removed"},
		"package removed":         {"package pipeline", "//go:build ignore\n\npackage pipeline", "Pkg_pipeline_Share: removed"},
	} {
		t.Run(name, func(t *testing.T) {
			changed := loadGoAPI(t, aliased.with(t, user, c))
			c.expect(t, changed.breaks(t, released))
		})
	}

	t.Run("field removed after a release with aliases", func(t *testing.T) {
		c := change{"Rule string", "", "Finding.Rule: removed"}
		released := loadGoAPI(t, aliased.write(t)).source
		changed := loadGoAPI(t, aliased.with(t, moved, c))
		c.expect(t, changed.breaks(t, released))
	})
}

const toyCommands = `package cli
import "github.com/spf13/cobra"
type app struct{}
func (*app) root() *cobra.Command {
	root, push := &cobra.Command{Use: "tool"}, &cobra.Command{Use: "push"}
	root.AddCommand(push)
	push.Flags().StringP("output", "o", "text", "format")
	push.Flags().Int("tries", 0, "how often")
	return root
}
`

func TestBreaksOfCommandsAndFlags(t *testing.T) {
	const file = "pkg/cli/root.go"
	files := toy{file: toyCommands}
	released := commandFacts(t, files.write(t))

	for name, c := range map[string]change{
		"flag added":        {"return", `push.Flags().Bool("force", false, ""); return`, ""},
		"shorthand added":   {`Int("tries",`, `IntP("tries", "t",`, ""},
		"flag made global":  {"push.Flags().Int", "root.PersistentFlags().Int", ""},
		"old name an alias": {`Use: "push"`, `Use: "publish", Aliases: []string{"push"}`, ""},
		"command renamed":   {`"push"`, `"publish"`, "tool push\n"},
		"flag renamed":      {`"tries"`, `"attempts"`, "tool push --tries"},
		"shorthand changed": {`"o"`, `"f"`, "--output is also -o"},
		"type changed":      {"Int(", "Uint(", "--tries is int"},
		"default changed":   {`"text"`, `"json"`, `--output is string, by default "text"`},
		"flag required":     {"return", `push.MarkFlagRequired("tries"); return`, "--tries is optional"},
	} {
		t.Run(name, func(t *testing.T) {
			changed := commandFacts(t, files.with(t, file, c))
			c.expect(t, released.lostIn(changed))
		})
	}
}

func TestBreaksOfConfigKeys(t *testing.T) {
	const file = "config/schema.json"
	files := toy{file: `{"type": ["object"], "properties": {"waivers": {"type": ["array"], "items":
		{"type": ["object"], "properties": {"rule": {"type": ["string", "number"]}}}}}}`}
	released := configFacts(t, files.write(t))

	for name, c := range map[string]change{
		"key added":     {`"rule":`, `"until": {"type": ["string"]}, "rule":`, ""},
		"type widened":  {`["array"]`, `["array", "null"]`, ""},
		"key renamed":   {`"rule"`, `"name"`, "waivers[].rule takes string"},
		"type narrowed": {`, "number"`, "", "waivers[].rule takes number"},
	} {
		t.Run(name, func(t *testing.T) {
			changed := configFacts(t, files.with(t, file, c))
			c.expect(t, released.lostIn(changed))
		})
	}
}

func TestBreaksOfJSONFields(t *testing.T) {
	const printed = `{"kept": 1, "notes": [], "published": [{"version": "1.0.0"}]}`
	released := jsonFacts(t, "release", printed)

	for name, c := range map[string]change{
		"field added":   {`"kept"`, `"warnings": 0, "kept"`, ""},
		"value changed": {"1.0.0", "2.0.0", ""},
		"field renamed": {`"version"`, `"Version"`, "published[].version is a string"},
		"type changed":  {`"kept": 1`, `"kept": "1"`, "kept is a number"},
		"list is null":  {"[]", "null", "notes is a list"},
	} {
		t.Run(name, func(t *testing.T) {
			changed := jsonFacts(t, "release", replaced(t, printed, c.old, c.replacement))
			c.expect(t, released.lostIn(changed))
		})
	}
}
