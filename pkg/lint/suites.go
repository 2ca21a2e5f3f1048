// Package lint runs named rules over bundles, catalogs and releases. pkg/check is its public front.
//
// A run flows one way: target finds what to check, load reads it, the suites under rules/ give findings,
// and format writes the report.
package lint

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/format"
	"github.com/agones-operator/agones-olm/pkg/lint/rule"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/bundle"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/catalog"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/community"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/installable"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/operatorframework"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/release"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/scorecard"
)

// Suites is the table of every rule, in the order of reports and of the reference.
var Suites = []rule.Suite{
	scorecard.Suite,
	bundle.Suite,
	operatorframework.Suite,
	installable.Suite,
	catalog.Suite,
	community.Suite,
	community.OperatorHubSuite,
	release.Suite,
}

func allRules() []rule.Rule {
	var rules []rule.Rule
	for _, s := range Suites {
		rules = append(rules, s.Rules...)
	}
	return rules
}

func ruleNames() []string {
	var names []string
	for _, r := range allRules() {
		names = append(names, r.Name)
	}
	return names
}

// Selectable returns the names of all suites, then of all rules.
func Selectable() []string {
	var names []string
	for _, s := range Suites {
		names = append(names, s.Name)
	}
	return append(names, ruleNames()...)
}

// selectRules returns the names of the rules that a selection stands for. Each of its items may be a list.
func selectRules(selection []string) (map[string]bool, error) {
	isSeparator := func(c rune) bool { return c == ',' || c == ' ' }
	selectable := Selectable()

	wanted := map[string]bool{}
	for _, name := range strings.FieldsFunc(strings.Join(selection, ","), isSeparator) {
		if !slices.Contains(selectable, name) {
			return nil, fmt.Errorf("there is no suite or rule %q%s", name, finding.Suggest(name, selectable))
		}
		wanted[name] = true
	}

	noneNamed := len(wanted) == 0
	for _, s := range Suites {
		byDefault := noneNamed && !s.Optional
		if wanted[s.Name] || byDefault {
			wanted[s.Name] = true
			wanted[s.Includes] = true
		}
	}

	selected := map[string]bool{}
	for _, s := range Suites {
		for _, r := range s.Rules {
			selected[r.Name] = wanted[r.Name] || wanted[s.Name]
		}
	}
	return selected, nil
}

// WriteRules describes every suite and rule, for a terminal.
func WriteRules(w io.Writer) error { return format.WriteRules(w, Suites) }
