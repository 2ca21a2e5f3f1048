package takeover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// unchosen stands in for a field that nobody gave a value for, so that it says nothing of the values.
type unchosen struct{}

// markUnchosen finds what the API server fills in, and a strategy of upstream's that the operator's chart improves on.
func (f fields) markUnchosen(edits []config.Edit) {
	at := func(path string) string { return strings.ReplaceAll(".spec."+path, ".", separator) }
	mark := func(paths ...string) {
		for _, path := range paths {
			f[at(path)] = unchosen{}
		}
	}

	if ip := f[at("clusterIP")]; ip != nil && ip != "None" {
		mark("clusterIP", "clusterIPs")
	}
	if f[at("ipFamilyPolicy")] == "SingleStack" {
		mark("ipFamilyPolicy", "ipFamilies")
	}

	strategy, _ := f[at("strategy.type")].(string)
	isDefault := f[at("strategy.rollingUpdate.maxSurge")] == "25%" && f[at("strategy.rollingUpdate.maxUnavailable")] == "25%"
	isEdited := slices.ContainsFunc(edits, func(edit config.Edit) bool {
		matches, _ := regexp.MatchString(edit.Find, "type: "+strategy) // the config's check has compiled it
		return matches
	})
	if isDefault || isEdited {
		mark("strategy")
	}
}

func (f fields) isUnchosen(path string) bool {
	for ; path != ""; path = parentOf(path) {
		if _, is := f[path].(unchosen); is {
			return true
		}
	}
	return false
}
