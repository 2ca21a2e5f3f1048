package rules

import (
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// refusal words one of the API server's errors. what is the object, as KIND NAME.
func refusal(at finding.Place, what string, err *field.Error) finding.Finding {
	return at.Errorf("the API server refuses %s: %s: %s", what, err.Field, apiserver.Reason(err))
}

func checkCSVAccepted(b *load.Bundle) []finding.Finding {
	csv := *b.CSV
	csv.Namespace = load.Namespace

	var found []finding.Finding
	for _, err := range apiserver.CSV(&csv) {
		found = append(found, refusal(b.At("%s", err.Field), "the CSV", err))
	}

	if csv.APIVersion == "" {
		found = append(found, b.Origin().Errorf("OLM refuses a CSV that has no apiVersion"))
	}
	if len(csv.Name) > content.LabelValueMaxLength {
		const message = "OLM labels what it creates with the CSV's name, which has %d characters where a label has at most %d"
		found = append(found, b.At("metadata.name").Errorf(message, len(csv.Name), content.LabelValueMaxLength))
	}
	return found
}
