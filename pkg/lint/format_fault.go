package lint

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// fault is one thing that is wrong, with a finding from each rule that saw it. Readers are shown it once.
type fault []finding.Finding

func faultsOf(findings []finding.Finding) []fault {
	var faults []fault
	for _, f := range slices.SortedFunc(slices.Values(findings), finding.Compare) {
		last := len(faults) - 1
		if last >= 0 && sameFault(faults[last][0], f) {
			faults[last] = append(faults[last], f)
		} else {
			faults = append(faults, fault{f})
		}
	}
	return faults
}

func sameFault(a, b finding.Finding) bool {
	return finding.PlaceOf(a) == finding.PlaceOf(b) && a.Severity == b.Severity && a.Message == b.Message
}

// impact is the gravest that any of its rules gave it.
func (f fault) impact() finding.Impact {
	impact := finding.Advice
	for _, each := range f {
		impact = max(impact, each.Impact)
	}
	return impact
}

func (f fault) rules() string {
	var names []string
	for _, each := range f {
		names = append(names, each.Rule)
	}
	return strings.Join(names, ", ")
}

// lineInMessage matches the line of another place that a message refers to.
var lineInMessage = regexp.MustCompile(`(\.(?:ya?ml|json)):\d+`)

// fingerprints tells faults apart by what stays the same when lines move: file, severity, message, and a number among those alike.
func fingerprints(faults []fault) []string {
	prints := make([]string, len(faults))
	seen := map[[sha256.Size]byte]int{}
	for i, each := range faults {
		f := each[0]
		message := lineInMessage.ReplaceAllString(f.Message, "$1")
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %s %q", artifactURI(f.File), f.Severity, message))

		seen[sum]++
		prints[i] = fmt.Sprintf("%x:%d", sum[:12], seen[sum])
	}
	return prints
}
