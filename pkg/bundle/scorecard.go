package bundle

import (
	"strings"

	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// scorecardConfig lets "operator-sdk scorecard" run its six standard tests on the bundle.
func scorecardConfig() scorecard.Configuration {
	stage := scorecard.StageConfiguration{Parallel: true}
	for _, test := range []string{
		"basic-check-spec", "olm-bundle-validation", "olm-crds-have-validation",
		"olm-crds-have-resources", "olm-spec-descriptors", "olm-status-descriptors",
	} {
		suite, _, _ := strings.Cut(test, "-")
		stage.Tests = append(stage.Tests, scorecard.TestConfiguration{
			Image:      "quay.io/operator-framework/scorecard-test:v1.42.0",
			Entrypoint: []string{"scorecard-test", test},
			Labels:     map[string]string{"suite": suite, "test": test + "-test"},
		})
	}
	c := scorecard.Configuration{
		TypeMeta: metav1.TypeMeta{APIVersion: scorecard.GroupVersion.String(), Kind: scorecard.ConfigurationKind},
		Stages:   []scorecard.StageConfiguration{stage},
	}
	c.Metadata.Name = "config"
	return c
}
