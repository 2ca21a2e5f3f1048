package lint_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

func TestRulesAreDescribed(t *testing.T) {
	for _, suite := range rules.Suites {
		for _, r := range suite.Rules {
			if r.About == "" || r.Remedy == "" {
				t.Errorf("%s lacks a description or a remedy", r.Name)
			}
		}
	}
}

func TestNoNameIsUsedTwice(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range lint.Selectable() {
		if seen[name] {
			t.Errorf("%s is used twice", name)
		}
		seen[name] = true
	}
}
