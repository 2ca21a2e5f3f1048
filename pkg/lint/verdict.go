package lint

import (
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// Answer says whether something works.
type Answer string

// Unknown means that nothing was found in the way, but not everything was looked at.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Unknown Answer = "unknown"
)

// Verdict is what a report comes to.
type Verdict struct {
	Installs Answer `json:"installs"`
	Upgrades Answer `json:"upgrades"`
	// Advice counts the faults that block nothing.
	Advice int `json:"advice"`
}

// Verdict also heeds what a baseline hides: a fault that is known still stops OLM.
func (r Report) Verdict() Verdict {
	advice := slices.DeleteFunc(faultsOf(r.Findings), func(f fault) bool { return f.impact() > finding.Advice })
	return Verdict{
		Installs: r.answer(finding.BlocksInstall, r.bundles+r.catalogs > 0),
		Upgrades: r.answer(finding.BlocksUpgrade, r.hasEdges()),
		Advice:   len(advice),
	}
}

func (r Report) hasEdges() bool { return r.catalogs > 0 || len(r.additions) > 0 }

func (r Report) answer(impact finding.Impact, hadSubject bool) Answer {
	switch {
	case len(r.faultsWith(impact)) > 0:
		return No
	case !hadSubject || r.unchecked[impact]:
		return Unknown
	}
	return Yes
}

func (r Report) faultsWith(impact finding.Impact) []fault {
	return slices.DeleteFunc(faultsOf(slices.Concat(r.Findings, r.known)), func(f fault) bool { return f.impact() != impact })
}

// verdictText is the verdict for people, with what each answer rests on.
func (r Report) verdictText() string {
	v := r.Verdict()
	installs, upgrades := r.explain(v.Installs, finding.BlocksInstall), r.explain(v.Upgrades, finding.BlocksUpgrade)

	if !r.hasEdges() && v.Upgrades == Unknown {
		upgrades = "unknown, because no catalog was checked"
	}
	if v.Installs == Yes {
		installs += r.conditionOfInstall()
	}

	out := fmt.Sprintf("Installs: %s\nUpgrades: %s\nAdvice:   %s\n", installs, upgrades, text.Count(v.Advice, "finding"))
	for _, line := range r.additions {
		out += "Edges:    " + text.Line(line) + "\n"
	}
	return out
}

func (r Report) conditionOfInstall() string {
	needs := slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		return f.Rule != rules.APIRequiredRule && f.Rule != rules.ReferencesRule
	})
	switch {
	case r.bundles == 0:
		return ", as far as the catalog shows without its bundles"
	case len(needs) > 0:
		return ", if the cluster has what is named in " + text.Count(len(needs), "warning")
	}
	return ""
}

func (r Report) explain(answer Answer, impact finding.Impact) string {
	switch answer {
	case Yes:
		return "yes"
	case Unknown:
		return "unknown, because not everything was checked"
	}

	faults := r.faultsWith(impact)
	because := "no, because of " + text.Count(len(faults), "finding")
	if r.bundles+r.catalogs < 2 {
		return because
	}

	targets := map[string]bool{}
	for _, f := range faults {
		targets[finding.TargetOf(f[0])] = true
	}
	if len(targets) == 1 {
		return because + " in " + text.Line(finding.TargetOf(faults[0][0]))
	}
	return because + " in " + text.Count(len(targets), "target")
}
