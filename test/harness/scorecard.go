//go:build real

package harness

import (
	"os/exec"

	"github.com/agones-operator/agones-olm/test/data"
)

// ScorecardTests are the basic and OLM suites of operator-sdk's scorecard.
var ScorecardTests = []string{
	"basic-check-spec", "olm-bundle-validation", "olm-crds-have-validation",
	"olm-crds-have-resources", "olm-spec-descriptors", "olm-status-descriptors",
}

// Scorecard is a command that runs one real scorecard test on a bundle's folder, and prints its result as JSON.
func Scorecard(bundle, test string) *exec.Cmd {
	return exec.Command(data.Script("scorecard-test-on"), bundle, test)
}
