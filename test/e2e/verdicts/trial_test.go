//go:build real

package verdicts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// trial is one package, with a version to install or two to upgrade through.
type trial struct {
	name string
	// pkg also names the namespace.
	pkg      string
	versions []bundle
	// valid says that nothing was changed, so that the trial must end well.
	valid bool

	// csvs are the versions' names in the catalog, and modes the install modes of the first.
	csvs  []string
	modes []v1alpha1.InstallMode

	// ours are the findings of the default rules.
	ours []finding.Finding
	// complaint is why the real programs did not install it, or empty.
	complaint string
	agreement agreement
}

// dependsOnCluster has the rules whose warnings say that an install needs something which a cluster may or may not have.
var dependsOnCluster = []string{"api-required", "references", "olm-v1"}

// validate returns the findings of the default rules.
func validate(t *testing.T, paths ...string) []finding.Finding {
	t.Helper()
	var targets []load.Target
	for _, path := range paths {
		found, err := load.FindTargets(path, nil)
		fixture.Must(t, err)
		targets = append(targets, found...)
	}

	checker, err := lint.New(lint.Options{})
	fixture.Must(t, err)
	report, err := checker.Targets(t.Context(), targets)
	fixture.Must(t, err)
	return report.Findings
}

// stopsOLM leaves out what holds back only OpenShift's own upgrades, since the cluster is none.
func stopsOLM(f finding.Finding) bool { return finding.Blocks(f) && f.Rule != "max-openshift-version" }

func (tr *trial) weRefuse() bool { return slices.ContainsFunc(tr.ours, stopsOLM) }

func (tr *trial) weWarnOfCluster() bool {
	return slices.ContainsFunc(tr.ours, func(f finding.Finding) bool { return slices.Contains(dependsOnCluster, f.Rule) })
}

type agreement string

const (
	bothAccept agreement = "installed"
	bothRefuse agreement = "refused"
	warned     agreement = "lacking on this cluster"
	disagree   agreement = "misjudged"
)

func (tr *trial) judge(t *testing.T) agreement {
	t.Helper()
	installed := tr.complaint == ""
	t.Logf("%s: %s: %.200q", tr.pkg, tr.name, tr.complaint)

	switch {
	case tr.valid && !installed:
		t.Errorf("%s: %s must install: %s", tr.pkg, tr.name, tr.complaint)
	case installed && tr.weRefuse():
		t.Errorf("%s: %s is installed, and we say:\n%s", tr.pkg, tr.name, describe(tr.ours))
	case installed:
		return bothAccept
	case tr.weRefuse():
		return bothRefuse
	case tr.weWarnOfCluster():
		return warned
	default:
		t.Errorf("%s: %s is refused: %s\nand we find nothing that blocks in: %v", tr.pkg, tr.name, tr.complaint, tr.ours)
	}
	return disagree
}

func describe(findings []finding.Finding) string {
	var lines []string
	for _, f := range findings {
		if stopsOLM(f) {
			lines = append(lines, fmt.Sprintf("%s [%s]", f.Message, f.Rule))
		}
	}
	return strings.Join(lines, "\n")
}
