package lint

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Baseline is the faults of an earlier report.
type Baseline struct{ fingerprints map[string]bool }

// ReadBaseline reads a report in the format sarif.
func ReadBaseline(data []byte) (Baseline, error) {
	const advice = `write one with "validate -o sarif"`
	if len(data) == 0 {
		return Baseline{}, errors.New("the file is empty; " + advice)
	}

	var log sarifLog
	if err := json.Unmarshal(yamldoc.UTF8(data), &log); err != nil {
		return Baseline{}, fmt.Errorf("not a SARIF report (%w); %s", err, advice)
	}
	if len(log.Runs) == 0 {
		return Baseline{}, errors.New("not a SARIF report; " + advice)
	}

	b := Baseline{fingerprints: map[string]bool{}}
	for _, run := range log.Runs {
		if name := run.Tool.Driver.Name; name != toolName {
			return Baseline{}, fmt.Errorf("the report is from %q; %s", name, advice)
		}
		for _, result := range run.Results {
			b.fingerprints[result.Fingerprints.Fault] = true
		}
	}
	return b, nil
}

// Split separates the findings that b has from the others.
func (b Baseline) Split(findings []finding.Finding) (known, added []finding.Finding) {
	faults := faultsOf(findings)
	for i, fingerprint := range fingerprints(faults) {
		if b.fingerprints[fingerprint] {
			known = append(known, faults[i]...)
		} else {
			added = append(added, faults[i]...)
		}
	}
	return known, added
}
