package lint_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

func TestAWaiverCoversOnlyWhatItNames(t *testing.T) {
	files := linttest.Bundle(t,
		edit.InSpec("inCSV: 1"),
		edit.CSV.Append("                inDeployment: 1\n"),
		edit.Service.Append("inService: 1\n"),
	).FS()

	for _, c := range []struct{ file, object, left string }{
		{"", "", ""},
		{"service.yaml", "", "inCSV inDeployment"},
		{"./manifests/c*.yaml", "", "inService"},
		{`manifests\service.yaml`, "", "inCSV inDeployment"},
		{"bundles/1.2.0/", "", ""},
		{"vice.yaml", "", "inCSV inDeployment inService"},
		{"", "Service/widgets-metrics", "inCSV inDeployment"},
		{"", "Service/widgets", "inCSV inDeployment inService"},
		{"", "Deployment/widgets-operator", "inCSV inService"},
		{"", "ClusterServiceVersion/widgets.v*", "inDeployment inService"},
		{"csv.yaml", "Service/*", "inCSV inDeployment inService"},
	} {
		waiver := lint.Waiver{Rule: "known-fields", Reason: "Known.", File: c.file, Object: c.object}
		checker := linttest.CheckerWith(t, lint.Options{Select: []string{"known-fields"}, Waivers: []lint.Waiver{waiver}})
		report := checker.Bundle("bundles/1.2.0", files)

		var keys []string
		for _, f := range report.Findings {
			keys = append(keys, strings.Split(f.Message, `"`)[1])
		}
		if left := strings.Join(keys, " "); left != c.left || report.Waived()+len(keys) != 3 {
			t.Errorf("%+v left %q and waived %d, want %q left", waiver, left, report.Waived(), c.left)
		}
	}
}

func TestAWaiverNamesABlobOrWhatAMessageNames(t *testing.T) {
	files := linttest.Catalog(t,
		edit.Catalog.Swap("name: stable", "name: stable\ncolour: red"),
		edit.Catalog.Swap("image: quay", "colour: red\nimage: quay"),
		edit.Catalog.Swap("image: quay", "image: https://quay"),
	)
	checker := linttest.CheckerWith(t, lint.Options{Waivers: []lint.Waiver{
		{Rule: "catalog-fields", Object: "olm.channel/stable", Reason: "Ours."},
		{Rule: "catalog-fields", Object: "olm.bundle/widgets.v1.0.0", Reason: "Theirs."},
		{Rule: "opm-validate", Object: "bundle/widgets.v1.0.0", Reason: "Withdrawn."},
	}})

	report := checker.Catalog(".", files.FS())
	linttest.Passes(t, report)
	for _, want := range []string{
		"catalog-fields is waived for olm.channel/stable (1 finding): Ours.",
		"catalog-fields is waived for olm.bundle/widgets.v1.0.0 (1 finding): Theirs.",
	} {
		for _, format := range []string{"text", "json", "junit"} {
			if got := linttest.Written(t, report, format); !strings.Contains(got, want) {
				t.Errorf("want %q in:\n%s", want, got)
			}
		}
	}
}
