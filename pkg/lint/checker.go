package lint

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/rule"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/catalog"
	"github.com/agones-operator/agones-olm/pkg/lint/target"
)

// Options chooses the rules. pkg/check describes the fields.
type Options struct {
	Select  []string
	Waivers []Waiver
	Against []target.Target
}

// Checker runs the chosen rules. It is safe for concurrent use.
type Checker struct {
	selected map[string]bool
	// waivers are listed by their rule.
	waivers map[string][]Waiver
	earlier []*load.Catalog
	// keepsEnds has a bundle's report keep what the edges of a catalog need of it.
	keepsEnds bool
}

// New returns a Checker, or an error that names what is wrong with the options.
func New(options Options) (*Checker, error) {
	selected, err := selectRules(options.Select)
	if err != nil {
		return nil, err
	}

	waivers := map[string][]Waiver{}
	for _, waiver := range options.Waivers {
		if err := waiver.check(); err != nil {
			return nil, err
		}
		waivers[waiver.Rule] = append(waivers[waiver.Rule], waiver)
	}

	earlier, err := readEarlier(options.Against)
	if err != nil {
		return nil, err
	}
	if len(earlier) > 0 {
		selected[catalog.UpgradePathRule] = true
		selected[catalog.VersionsKeptRule] = true
	}

	return &Checker{selected: selected, waivers: waivers, earlier: earlier}, nil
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

		found, waived := waive(c.waivers[r.Name], r.Apply(subjects[i]))
		// A gate that was not selected shows only when it fails.
		if selected || len(found) > 0 {
			report.outcomes[r.Name] = outcome{waived: waived}
			report.Findings = append(report.Findings, r.Shorten(subjects[i], found)...)
		}
	}

	slices.SortFunc(report.Findings, finding.Compare)
	return report
}

// wants reports whether any selected rule takes that type of subject.
func (c *Checker) wants(s rule.Subject) bool {
	return slices.ContainsFunc(allRules(), func(r rule.Rule) bool { return c.selected[r.Name] && r.Takes(s) })
}
