package export_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// submission offers a version to a folder that the earlier ones were submitted to.
func submission(t *testing.T, repository export.Repository, text string, earlier ...string) export.Submission {
	t.Helper()
	cfg := load(t, "sample")
	cfg.CSV.Maintainers = []config.Maintainer{{Name: "Team", Email: "team@studio.internal"}}

	folder := fileset.Set{}
	offer := func(text string) export.Submission {
		v := parse(t, text)
		return export.Submission{
			Config:     cfg,
			Version:    v,
			Bundle:     bundleOf(t, cfg, v),
			Repository: repository,
			Reviewers:  []string{"me"},
			Existing:   folder,
		}
	}
	for _, submitted := range earlier {
		maps.Copy(folder, filesOf(t, offer(submitted)))
	}
	return offer(text)
}

func filesOf(t *testing.T, s export.Submission) fileset.Set {
	t.Helper()
	files, err := s.Files()
	fixture.Must(t, err)
	return files
}

// besideTheBundle names the files that are the community pipeline's own.
func besideTheBundle(s export.Submission, files fileset.Set) []string {
	ofBundle := s.Bundle.Files.Under(s.Version.String())
	return slices.DeleteFunc(files.Names(), func(name string) bool { return ofBundle[name] != nil })
}

func TestAFirstSubmissionSetsTheFolderUp(t *testing.T) {
	// 1.2 needs Kubernetes 1.32, which OpenShift has from 4.19.
	s := submission(t, export.OpenShift, "1.2.0")
	files := filesOf(t, s)

	expectEqual(t, "files", besideTheBundle(s, files), []string{
		"1.2.0/release-config.yaml",
		"catalog-templates/v4.19.yaml",
		"catalog-templates/v4.20.yaml",
		"catalog-templates/v4.21.yaml",
		"catalog-templates/v4.22.yaml",
		"ci.yaml",
	})
	expectEqual(t, "what differs from the bundle", s.Bundle.Files.Changes(files.Sub("1.2.0")), []string{"release-config.yaml"})
	if ci := string(files["ci.yaml"]); !strings.Contains(ci, "  enabled: true\n") || !strings.HasSuffix(ci, "reviewers:\n- me\n") {
		t.Errorf("ci.yaml is:\n%s", ci)
	}
}

func TestALaterVersionGoesOnlyWhereItRuns(t *testing.T) {
	s := submission(t, export.OpenShift, "1.2.0", "1.1.0")
	s.Existing["ci.yaml"] = []byte(`fbc: {catalog_mapping: [
		{template_name: too-old.yaml, catalog_names: [v4.18]},
		{template_name: partly-too-old.yaml, catalog_names: [v4.18, v4.19]},
		{template_name: added-since.yaml, catalog_names: [v4.30, v5.0]}]}`)
	files := filesOf(t, s)

	expectEqual(t, "files", besideTheBundle(s, files), []string{"1.2.0/release-config.yaml"})
	expectEqual(t, "release-config.yaml", string(files["1.2.0/release-config.yaml"]), `catalog_templates:
- channels:
  - stable
  - stable-v1.2
  replaces: sample-operator.v1.1.0
  skipRange: '>=1.1.0 <1.2.0'
  template_name: added-since.yaml
`)
}

func TestOperatorHubGetsOnlyTheBundle(t *testing.T) {
	s := submission(t, export.OperatorHub, "1.1.0")
	files := filesOf(t, s)

	expectEqual(t, "files", besideTheBundle(s, files), []string{"ci.yaml"})
	expectEqual(t, "the bundle", files.Sub("1.1.0"), s.Bundle.Files)
	expectEqual(t, "ci.yaml", string(files["ci.yaml"]), "reviewers:\n- me\nupdateGraph: semver-mode\n")
}

func TestOperatorHubGetsAnEdgeWhereItsSettingsAskForOne(t *testing.T) {
	s := submission(t, export.OperatorHub, "1.1.0", "1.0.0")
	s.Existing["ci.yaml"] = []byte("updateGraph: replaces-mode")

	csv := filesOf(t, s)["1.1.0/manifests/sample-operator.clusterserviceversion.yaml"]
	if !strings.Contains(string(csv), "\n  replaces: sample-operator.v1.0.0\n") {
		t.Errorf("the CSV is:\n%s", csv)
	}
}

func TestSubmittingAgainChangesNothing(t *testing.T) {
	s := submission(t, export.OperatorHub, "1.1.0", "1.0.0", "1.1.0", "1.2.0")

	expectEqual(t, "the version's folder", filesOf(t, s).Sub("1.1.0"), s.Existing.Sub("1.1.0"))
}

func TestSubmissionsThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		want    string
		version string
		earlier []string
		adjust  func(*export.Submission)
	}{
		{want: "cannot take the rebuild 1.0.0-1", version: "1.0.0-1"},
		{want: "upgrades would skip 1.1", version: "1.2.0", earlier: []string{"1.0.0"}},
		{want: "the folder has 1.1.0 already", version: "1.0.0", earlier: []string{"1.1.0"}},
		{
			want: "give --reviewer", version: "1.0.0",
			adjust: func(s *export.Submission) { s.Reviewers = nil },
		},
		{
			want: "a@example.org is a placeholder", version: "1.0.0",
			adjust: func(s *export.Submission) { s.Bundle.CSV.Spec.Maintainers[0].Email = "a@example.org" },
		},
		{
			want: "newer than OpenShift 4.22 has", version: "1.0.0",
			adjust: func(s *export.Submission) { s.Bundle.CSV.Spec.MinKubeVersion = "1.36.0" },
		},
		{
			want: "ci.yaml maps no template", version: "1.1.0", earlier: []string{"1.0.0"},
			adjust: func(s *export.Submission) { s.Existing["ci.yaml"] = []byte("updateGraph: semver-mode") },
		},
		{
			want: "which OperatorHub.io does not take", version: "1.1.0", earlier: []string{"1.0.0"},
			adjust: func(s *export.Submission) { s.Repository = export.OperatorHub },
		},
		{
			want: "ci.yaml: ", version: "1.1.0", earlier: []string{"1.0.0"},
			adjust: func(s *export.Submission) { s.Existing["ci.yaml"] = []byte("a: [") },
		},
		{
			want: "the folder has another 1.0.0", version: "1.0.0", earlier: []string{"1.0.0"},
			adjust: func(s *export.Submission) { s.Existing["1.0.0/metadata/annotations.yaml"] = []byte("{}") },
		},
	} {
		s := submission(t, export.OpenShift, c.version, c.earlier...)
		if c.adjust != nil {
			c.adjust(&s)
		}

		_, err := s.Files()
		expectError(t, err, c.want)
	}
}
