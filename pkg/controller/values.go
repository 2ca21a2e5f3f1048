package controller

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
)

// checkValues refuses a value that nothing reads. In a spec that runs already, it only reports it.
func (i *installation) checkValues(res *resource, past history) error {
	var sentences []string
	for _, unknown := range i.Chart.UnknownValues(res.asked.values) {
		sentences = append(sentences, unknown.String())
	}
	message := strings.Join(sentences, " ")

	if message == "" || i.specRuns(res, past) {
		i.warn(res, unknownValues, "Ignored", message)
		return nil
	}
	return failure{refusal{errors.New(message)}, irreconcilable, unknownValues}
}

// specRuns reports whether the release has the spec's values. Where the history is lost, the status tells.
func (i *installation) specRuns(res *resource, past history) bool {
	if latest := past.Latest(); latest.Chart != "" {
		return sameValues(i.Chart.ValuesOf(latest.Values), res.asked.values)
	}
	hasFailed := meta.IsStatusConditionTrue(res.status.Conditions, irreconcilable) || meta.IsStatusConditionTrue(res.status.Conditions, releaseFailed)
	return res.status.DeployedRelease != nil && res.status.ObservedGeneration == res.GetGeneration() && !hasFailed
}
