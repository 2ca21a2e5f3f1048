package lint_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// Each case is a kind of failure that operators' users have reported, and that operator-sdk and opm misjudge.
func TestReportedFailures(t *testing.T) {
	for name, c := range map[string]struct {
		targets []string
		against string
		want    []string
	}{
		"csv-schema":         {want: []string{"error csv-accepted"}},
		"deployment-refused": {want: []string{"error deployment"}},
		"object-refused":     {want: []string{"error object-accepted"}},
		"owned-not-served":   {want: []string{"error apis", "warning bundle-csv", "warning olm-bundle-validation"}},
		"webhook-refused":    {want: []string{"error webhooks"}},
		"edge-refused":       {targets: []string{"bundles", "catalog"}, want: []string{"error edge-accepted"}},
		"required-range":     {targets: []string{"catalog"}, want: []string{"error entry-requirements"}},
		"foreign-kind":       {want: []string{"warning api-required"}},
		"mount-missing":      {want: []string{"warning references"}},
		"head-no-metadata":   {targets: []string{"catalog"}, want: []string{"warning head-metadata"}},
		"skiprange-pruned":   {targets: []string{"catalog"}, against: "old", want: []string{"warning versions-kept"}},
		"dep-compound":       {want: []string{"warning olm-v1"}},

		"property-unreadable":     {want: []string{"error properties"}},
		"max-openshift-number":    {want: []string{"error max-openshift-version"}},
		"max-openshift-invalid":   {want: []string{"error max-openshift-version"}},
		"conversion-unwired":      {want: []string{"error webhooks-reached"}},
		"webhook-port":            {want: []string{"warning webhooks-reached"}},
		"related-image-missing":   {want: []string{"warning related-images"}},
		"subject-namespace":       {want: []string{"warning binding-subjects"}},
		"cluster-rule-namespaced": {want: []string{"warning permission-scope"}},
		"watch-namespace":         {want: []string{"warning watch-namespace"}},
		"skiprange-misspelt":      {want: []string{"warning known-fields"}},
		"metadata-ignored":        {want: []string{"error read-as-written"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir("testdata/cases/" + name)
			if c.targets == nil {
				c.targets = []string{"bundle"}
			}
			var options lint.Options
			if c.against != "" {
				earlier, err := load.FindTargets(c.against, nil)
				fixture.Must(t, err)
				options.Against = earlier
			}

			var got []string
			for _, f := range linttest.CheckTargets(t, linttest.CheckerWith(t, options), nil, c.targets...).Findings {
				got = append(got, string(f.Severity)+" "+f.Rule)
			}
			slices.Sort(got)
			if diff := cmp.Diff(c.want, slices.Compact(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
