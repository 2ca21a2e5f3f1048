// Package check runs named rules over bundles and catalogs as they are written, and gives findings.
package check

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Waiver sets aside the findings of one rule. Reports count them and repeat the reason.
type Waiver struct{ Rule, Reason string }

// Options chooses the rules.
type Options struct {
	// Select names suites and rules. Empty selects every suite that is not optional.
	Select  []string
	Waivers []Waiver
	// Against holds earlier catalogs, whose versions must keep an upgrade path, whatever is selected.
	Against []Target
}

// Checker runs the chosen rules. It is safe for concurrent use.
type Checker struct {
	selected map[string]bool
	waivers  map[string]string
	against  []*catalog
}

// New returns a Checker, or an error that names what is wrong with the options.
func New(options Options) (*Checker, error) {
	c := &Checker{waivers: map[string]string{}}
	var err error
	if c.selected, err = selectRules(options.Select); err != nil {
		return nil, err
	}
	for _, waiver := range options.Waivers {
		r, known := ruleNamed(waiver.Rule)
		switch {
		case !known:
			return nil, fmt.Errorf("cannot waive %q: there is no such rule%s", waiver.Rule, suggest(waiver.Rule, ruleNames()))
		case r.gate:
			return nil, fmt.Errorf("cannot waive %s: the other rules depend on it", r.name)
		case strings.TrimSpace(waiver.Reason) == "":
			return nil, fmt.Errorf("cannot waive %s without a reason", r.name)
		}
		c.waivers[r.name] = waiver.Reason
	}
	if c.against, err = loadEarlier(options.Against); err != nil {
		return nil, err
	}
	if len(c.against) > 0 {
		c.selected[upgradePathRule] = true
	}
	return c, nil
}

// Bundle checks the registry+v1 bundle at the root of fsys. Findings name their files under name.
func (c *Checker) Bundle(name string, fsys fs.FS) Report {
	return c.checkBundle(loadBundle(name, fsys))
}

func (c *Checker) checkBundle(b *bundle) Report {
	report := c.run(b)
	report.bundleCount = 1
	if b.csv != nil {
		report.bundles = []summary{summarize(b)}
	}
	return report
}

// Catalog checks the file-based catalog in fsys. Its entries are compared with the bundles
// that the given reports are about, which are not read again. The result holds none of their findings.
func (c *Checker) Catalog(name string, fsys fs.FS, bundles ...Report) Report {
	return c.checkCatalog(loadCatalog(name, fsys), bundles)
}

func (c *Checker) checkCatalog(cat *catalog, bundles []Report) Report {
	cat.earlier = c.against
	for _, r := range bundles {
		cat.known = append(cat.known, r.bundles...)
	}
	report := c.run(cat)
	report.catalogCount = 1
	return report
}

// A subject is what rules look at: a *bundle, a *catalog, or any other type that a rule takes through on.
type subject interface {
	// origin is where a finding that has no better place is shown.
	origin() place
	// supports reports whether enough of the subject was read for r to say anything true.
	supports(r rule) bool
}

// run applies every selected rule that takes s.
func (c *Checker) run(s subject) Report {
	report := Report{outcomes: map[string]outcome{}}
	for r := range allRules() {
		if !r.takes(s) || !c.selected[r.name] && !r.gate {
			continue
		}
		if !s.supports(r) {
			report.outcomes[r.name] = outcome{blocked: true}
			continue
		}
		found := r.apply(s)
		if reason, waived := c.waivers[r.name]; waived {
			report.outcomes[r.name] = outcome{waived: len(found), reason: reason}
		} else if c.selected[r.name] || len(found) > 0 {
			report.outcomes[r.name] = outcome{}
			report.Findings = append(report.Findings, found...)
		}
	}
	slices.SortFunc(report.Findings, compareFindings)
	return report
}

// wants reports whether any selected rule takes s.
func (c *Checker) wants(s subject) bool {
	for r := range allRules() {
		if c.selected[r.name] && r.takes(s) {
			return true
		}
	}
	return false
}
