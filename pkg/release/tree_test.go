package release_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const sampleCSV = "bundles/sample-operator/1.1.0/manifests/sample-operator.clusterserviceversion.yaml"

func TestCommittedSampleIsWhatAnEmptyFolderGives(t *testing.T) {
	w := newWorld(t)
	p := w.project()
	var err error
	p.Config, err = config.Load(w.dir, "sample")
	fixture.Must(t, err)
	succeeds(t, p.Vendor(t.Context(), release.ChartOptions{}))
	succeeds(t, p.Generate(t.Context(), false))
	for _, dir := range []string{"bundles/sample-operator", "catalog/sample-operator"} {
		got, err := fileset.ReadDir(filepath.Join(w.dir, dir))
		fixture.Must(t, err)
		want, err := fileset.ReadDir(filepath.Join("../..", dir))
		fixture.Must(t, err)
		equal(t, "files of "+dir+` that need "make golden"`, got.Changes(want), nil)
	}
}

func TestCheckReportsDriftAndGenerateMendsIt(t *testing.T) {
	w := newWorld(t)
	p := w.project()
	fails(t, p.Generate(t.Context(), false), `run "agones-olm vendor" first`)
	succeeds(t, p.Vendor(t.Context(), release.ChartOptions{}))
	succeeds(t, p.Generate(t.Context(), false))
	fixture.WriteFile(t, filepath.Join(w.dir, "bundles/sample-operator/README.md"), "mine")
	want, err := fileset.ReadDir(w.dir)
	fixture.Must(t, err)

	fixture.WriteFile(t, filepath.Join(w.dir, sampleCSV), "edited")
	fixture.WriteFile(t, filepath.Join(w.dir, "bundles/sample-operator/7.0.0/metadata/annotations.yaml"), "stale")
	fixture.Must(t, os.RemoveAll(filepath.Join(w.dir, "catalog")))
	s := fails(t, p.Generate(t.Context(), true), "differ")
	equal(t, "drift", s.Changed, []string{sampleCSV, "bundles/sample-operator/7.0.0", "catalog/sample-operator/catalog.yaml"})
	equal(t, "the edit", fixture.ReadFile(t, filepath.Join(w.dir, sampleCSV)), "edited")

	// What is pushed is what the project shows.
	s = fails(t, p.Push(t.Context(), w.options), "generate 1.1.0", "differ")
	equal(t, "published", publishedIn(s), "1.0.0 1.1.1 1.2.0")

	succeeds(t, p.Generate(t.Context(), false))
	got, err := fileset.ReadDir(w.dir)
	fixture.Must(t, err)
	equal(t, "files that differ", got.Changes(want), nil)
}

func TestArchiveOutsideTheLockIsNamed(t *testing.T) {
	w := newWorld(t)
	fixture.WriteFile(t, filepath.Join(w.dir, "charts/sample/sample-7.0.0.tgz"), "by hand")
	if notes := w.release("1.0.0").Notes; len(notes) != 1 || !strings.Contains(notes[0], "sample-7.0.0.tgz is not in the lock file") {
		t.Errorf("notes: %q", notes)
	}
}

func TestTagWithoutAChartIsPending(t *testing.T) {
	w := newWorld(t)
	for _, version := range []string{"1.3.0", "v1.1.5", "2.0.0"} {
		equal(t, "pending", fmt.Sprint(w.release(version).Pending), "["+strings.TrimPrefix(version, "v")+"]")
	}
	w.refuse("1.30.0", "no chart version matches")
	w.refuse(">=1.3", "no chart version matches")
	equal(t, "requests", w.registry.Requests(), nil)
}

func TestValidateSeesEditsOnDisk(t *testing.T) {
	for rule, edit := range map[string][2]string{
		"rbac-covers-chart": {"          - deployments\n", "          - daemonsets\n"},
		"rbac-narrow":       {"          - bind\n", "          - bind\n          - escalate\n"},
		"images-related":    {"lobby-sidecar:1.1.0", "lobby-sidecar:1.0.0"},
		"selectors-fixed":   {"app.kubernetes.io/name: sample-operator", "app.kubernetes.io/name: renamed"},
	} {
		t.Run(rule, func(t *testing.T) {
			w := newWorld(t)
			p := w.project()
			succeeds(t, p.Vendor(t.Context(), release.ChartOptions{}))
			succeeds(t, p.Generate(t.Context(), false))
			file := filepath.Join(w.dir, sampleCSV)
			fixture.WriteFile(t, file, strings.ReplaceAll(fixture.ReadFile(t, file), edit[0], edit[1]))
			checker, err := p.Checker([]string{"release"}, nil)
			fixture.Must(t, err)
			report, err := p.Validate(t.Context(), checker)
			fixture.Must(t, err)
			failed := map[string]bool{}
			for _, f := range report.Findings {
				failed[f.Rule] = true
			}
			equal(t, "rules that fail", failed, map[string]bool{rule: true})
		})
	}
}
