// Package lint validates bundles, catalogs and the project's own versions.
//
// A run flows one way: package load finds and reads what is to be checked, a Checker applies the chosen rules of
// package rules to it, and the format_ files here write the Report.
package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

func ruleNames() []string {
	var names []string
	for _, r := range rules.All() {
		names = append(names, r.Name)
	}
	return names
}

// Selectable returns the names of all suites, then of all rules.
func Selectable() []string {
	var names []string
	for _, s := range rules.Suites {
		names = append(names, s.Name)
	}
	return append(names, ruleNames()...)
}

// namesIn returns the suites and rules that a flag names. Each of its items may be a list.
func namesIn(items []string) (map[string]bool, error) {
	isSeparator := func(c rune) bool { return c == ',' || c == ' ' }
	selectable := Selectable()

	named := map[string]bool{}
	for _, name := range strings.FieldsFunc(strings.Join(items, ","), isSeparator) {
		if !slices.Contains(selectable, name) {
			return nil, fmt.Errorf("there is no suite or rule %q%s", name, finding.Suggest(name, selectable))
		}
		named[name] = true
	}
	return named, nil
}

// selectRules returns the names of the rules that a selection stands for.
func selectRules(selection []string) (map[string]bool, error) {
	wanted, err := namesIn(selection)
	if err != nil {
		return nil, err
	}

	noneNamed := len(wanted) == 0
	for _, s := range rules.Suites {
		byDefault := noneNamed && !s.Optional
		if wanted[s.Name] || byDefault {
			wanted[s.Name] = true
			wanted[s.Includes] = true
		}
	}

	selected := map[string]bool{}
	for _, s := range rules.Suites {
		for _, r := range s.Rules {
			selected[r.Name] = wanted[r.Name] || wanted[s.Name]
		}
	}
	return selected, nil
}

// skipRules takes suites and rules out of selected.
func skipRules(selected map[string]bool, skip []string) error {
	skipped, err := namesIn(skip)
	if err != nil {
		return err
	}

	for _, s := range rules.Suites {
		for _, r := range s.Rules {
			if skipped[r.Name] && r.Gate {
				return fmt.Errorf("cannot skip %s: the other rules depend on it", r.Name)
			}
			if skipped[r.Name] || skipped[s.Name] {
				selected[r.Name] = false
			}
		}
	}
	return nil
}
