package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rule"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rules/catalog"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/target"
)

// Waiver sets aside the findings of one rule. Reports count them and repeat the reason.
type Waiver struct{ Rule, Reason string }

// Options chooses the rules. pkg/check describes the fields.
type Options struct {
	Select  []string
	Waivers []Waiver
	Against []target.Target
}

// Checker runs the chosen rules. It is safe for concurrent use.
type Checker struct {
	selected map[string]bool
	// waivers has the reason for each rule that is waived.
	waivers map[string]string
	earlier []*load.Catalog
}

// New returns a Checker, or an error that names what is wrong with the options.
func New(options Options) (*Checker, error) {
	selected, err := selectRules(options.Select)
	if err != nil {
		return nil, err
	}

	waivers := map[string]string{}
	for _, waiver := range options.Waivers {
		if err := checkWaiver(waiver); err != nil {
			return nil, err
		}
		waivers[waiver.Rule] = waiver.Reason
	}

	earlier, err := readEarlier(options.Against)
	if err != nil {
		return nil, err
	}
	if len(earlier) > 0 {
		selected[catalog.UpgradePathRule] = true
	}

	return &Checker{selected: selected, waivers: waivers, earlier: earlier}, nil
}

func checkWaiver(waiver Waiver) error {
	rules := allRules()
	i := slices.IndexFunc(rules, func(r rule.Rule) bool { return r.Name == waiver.Rule })
	switch {
	case i < 0:
		return fmt.Errorf("cannot waive %q: there is no such rule%s", waiver.Rule, finding.Suggest(waiver.Rule, ruleNames()))
	case rules[i].Gate:
		return fmt.Errorf("cannot waive %s: the other rules depend on it", waiver.Rule)
	case strings.TrimSpace(waiver.Reason) == "":
		return fmt.Errorf("cannot waive %s without a reason", waiver.Rule)
	}
	return nil
}

// Run applies each selected rule to the one of the subjects that it takes, if there is one.
func (c *Checker) Run(subjects ...rule.Subject) Report {
	report := Report{outcomes: map[string]outcome{}}
	for _, r := range allRules() {
		selected := c.selected[r.Name]
		if !selected && !r.Gate {
			continue
		}
		i := slices.IndexFunc(subjects, r.Takes)
		if i < 0 {
			continue
		}
		if !r.CanRun(subjects[i]) {
			report.outcomes[r.Name] = outcome{blocked: true}
			continue
		}

		found := r.Apply(subjects[i])
		reason, waived := c.waivers[r.Name]
		switch {
		case waived:
			report.outcomes[r.Name] = outcome{waived: len(found), reason: reason}
		// A gate that was not selected shows only when it fails.
		case selected || len(found) > 0:
			report.outcomes[r.Name] = outcome{}
			report.Findings = append(report.Findings, found...)
		}
	}

	slices.SortFunc(report.Findings, finding.Compare)
	return report
}

// wants reports whether any selected rule takes that type of subject.
func (c *Checker) wants(s rule.Subject) bool {
	return slices.ContainsFunc(allRules(), func(r rule.Rule) bool { return c.selected[r.Name] && r.Takes(s) })
}
