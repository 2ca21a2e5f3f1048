package lint

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

// Options chooses the rules.
type Options struct {
	// Select names suites and rules. Empty selects every suite that is not optional.
	Select []string
	// Skip names suites and rules to leave out of those.
	Skip    []string
	Waivers []Waiver
	// Against holds earlier catalogs, whose versions must keep an upgrade path, whatever is selected.
	// Where the targets are only bundles, they are checked as additions to these.
	Against []load.Target
	// Pull fetches the bundles of those catalogs that an addition makes an upgrade from.
	Pull load.Pull
}

// Checker runs the chosen rules. It is safe for concurrent use.
type Checker struct {
	selected map[string]bool
	// waivers are listed by their rule.
	waivers map[string][]Waiver
	earlier []*load.Catalog
	pull    load.Pull
	cache   *load.Cache
	// checksEdges has a bundle's report keep what the edges of a catalog need of it.
	checksEdges bool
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
		selected[rules.UpgradePathRule] = true
		selected[rules.VersionsKeptRule] = true
		selected[rules.DigestsKeptRule] = true
		selected[rules.AdditionRule] = true
	}

	if err := skipRules(selected, options.Skip); err != nil {
		return nil, err
	}

	return &Checker{selected: selected, waivers: waivers, earlier: earlier, pull: options.Pull, cache: load.NewCache()}, nil
}

// run applies each selected rule to the one of the subjects that it takes, if there is one.
func (c *Checker) run(subjects ...rules.Subject) Report {
	report := emptyReport()
	for _, r := range rules.All() {
		i := slices.IndexFunc(subjects, r.Takes)
		if i < 0 {
			continue
		}
		selected := c.selected[r.Name]
		if !selected && !r.Gate {
			report.unchecked[r.Impact] = true
			continue
		}
		if !r.CanRun(subjects[i]) {
			report.unchecked[r.Impact] = true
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
func (c *Checker) wants(s rules.Subject) bool {
	return slices.ContainsFunc(rules.All(), func(r rules.Rule) bool { return c.selected[r.Name] && r.Takes(s) })
}
