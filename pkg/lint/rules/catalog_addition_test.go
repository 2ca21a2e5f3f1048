package rules_test

import (
	"errors"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

// adding checks these versions against the catalog, whose images cannot be had. The edit is made to the last.
func adding(versions ...string) linttest.Subject {
	return func(t *testing.T, suite string, e edit.Edit) (fileset.Set, lint.Report) {
		files := fileset.Set{}
		for _, version := range versions {
			linttest.Version(version)(t, files)
		}
		linttest.Version(versions[len(versions)-1], e)(t, files)
		linttest.OnDisk(t, files)

		offline := func(string) (v1.Image, error) { return nil, errors.New("no route") }
		options := lint.Options{Select: []string{suite}, Against: linttest.Earlier(linttest.Catalog(t)), Pull: offline}
		return files, linttest.CheckTargets(t, linttest.CheckerWith(t, options), nil, versions...)
	}
}

var additionCases = []linttest.Case{{
	Rule: "bundle-joins",
	Says: "clusters on " + v120 + " would be stranded",
	Edit: edit.InSpec("replaces: widgets.v1.2.5"),
	On:   adding("1.3.0"),
}, {
	Rule: "bundle-joins",
	Says: `the catalog's ` + v120 + ` disagrees with 1.2.0: its minKubeVersion`,
	Edit: edit.CSV.Swap("1.30.0", "1.31.0"),
	On:   adding("1.2.0"),
}, {
	Rule: "bundle-joins",
	Says: "has the version 1.2.0 already",
	Edit: edit.CSV.Swap(v120, "widgets.again"),
	On:   adding("1.2.0"),
}, {
	Rule: "bundle-joins",
	Says: "name no channel",
	Edit: edit.Annotations.Swap("channels.v1", "canals.v1"),
	On:   adding("1.3.0"),
}, {
	Rule:     "bundle-joins",
	Severity: finding.Warning,
	Says:     "from " + v120 + " to widgets.v1.3.0 is not checked",
	Edit:     edit.All(),
	On:       adding("1.3.0"),
}, {
	Rule: "edge-accepted",
	Says: "from " + v120 + " to widgets.v1.3.0 fails, because the scope",
	Edit: edit.CRD.Swap("Namespaced", "Cluster"),
	On:   adding("1.2.0", "1.3.0"),
}}

func TestAdditionsSayWhichEdgesTheyMake(t *testing.T) {
	_, report := adding("1.4.0", "1.2.0", "1.3.0")(t, "", edit.All())

	const want = `Installs: yes
Upgrades: yes
Advice:   0 findings
Edges:    widgets.v1.2.0 is in the catalog already.
Edges:    widgets.v1.3.0 would join the channel stable, and replace widgets.v1.2.0.
Edges:    widgets.v1.4.0 would join the channel stable, and replace widgets.v1.3.0.
`
	if got := linttest.Written(t, report, "text"); !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}
