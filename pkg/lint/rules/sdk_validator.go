package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/validation"
	apierrors "github.com/operator-framework/api/pkg/validation/errors"
	interfaces "github.com/operator-framework/api/pkg/validation/interfaces"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// The sdk_ files run the validators of operator-framework/api, on which operator-sdk is built, and give each of their
// messages a place and a remedy. Several suites share them.

// SDKBundle is the subject of the rules that ask a validator. It remembers the answers that several of them report.
type SDKBundle struct {
	*load.Bundle
	CSVFindings, ContentFindings, RemovedAPIs func() []finding.Finding
}

// ForSDK prepares b for the validators. None runs until it is asked.
func ForSDK(b *load.Bundle) *SDKBundle {
	v := &SDKBundle{Bundle: b}
	v.CSVFindings = sync.OnceValue(func() []finding.Finding { return v.Ask(validation.ClusterServiceVersionValidator) })
	v.RemovedAPIs = sync.OnceValue(func() []finding.Finding { return v.Ask(validation.AlphaDeprecatedAPIsValidator) })
	v.ContentFindings = sync.OnceValue(v.validateContents)
	return v
}

// Ask runs one validator.
func (b *SDKBundle) Ask(validator interfaces.Validator, options ...any) []finding.Finding {
	inputs := append(options, asLoadedBySDK(b.Bundle), b.CSV)

	var found []finding.Finding
	for _, result := range validator.Validate(inputs...) {
		for _, err := range slices.Concat(result.Errors, result.Warnings) {
			severity := finding.Warning
			if err.Level == apierrors.LevelError {
				severity = finding.Error
			}
			message := b.reword(err)
			at, remedy := explain(b.Bundle, message)
			found = append(found, at.Reportf(severity, "%s", message).WithRemedy("%s", remedy).WithImpact(impactOf(message)))
		}
	}
	return found
}

func (b *SDKBundle) validateContents() []finding.Finding {
	found := b.Ask(validation.BundleValidator)

	// A CRD that seems to be missing may be in a file that could not be read.
	isUnread := func(f *load.File) bool { return len(f.Unreadable) > 0 && f.Object == nil }
	if !slices.ContainsFunc(b.Manifests, isUnread) {
		return found
	}
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return strings.HasPrefix(f.Message, "owned CRD") })
}

// reword drops the level and the CSV's name from a message, since a finding has both, and adds what it leaves out.
func (b *SDKBundle) reword(err apierrors.Error) string {
	message := strings.TrimPrefix(err.Detail, "("+b.CSV.Name+") ")

	switch value := err.BadValue.(type) {
	case schema.GroupVersionKind:
		if !strings.Contains(message, value.String()) {
			message += ": " + value.String()
		}
	case error:
		if _, examplesErr := b.Examples(); examplesErr != nil {
			return b.Origin().Failure(examplesErr).Message
		}
		message = fmt.Sprintf("%s: %v", message, value)
	}

	if err.Field != "" {
		message += ": " + err.Field
	}
	return sortRemovedAPIs(message)
}

// sortRemovedAPIs orders a list that the validator writes in the order of a map.
func sortRemovedAPIs(message string) string {
	const lead = "Migrate the API(s) for "
	head, list, hasList := strings.Cut(message, lead)
	if !hasList {
		return message
	}

	kinds := strings.Split(strings.TrimSuffix(list, ")"), "),")
	slices.Sort(kinds)
	return head + lead + strings.Join(kinds, "), ") + ")"
}
