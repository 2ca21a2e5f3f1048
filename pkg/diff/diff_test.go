package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// content is what a version's chart holds.
type content struct {
	objects  []chart.Object
	defaults config.Values
	crds     []crd.CRD
}

func side(t *testing.T, minor uint64, c content) diff.Side {
	t.Helper()
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)

	in := bundle.Input{
		Config:        cfg,
		Version:       version.Version{Major: 1, Minor: minor},
		Analysis:      &chart.Analysis{Objects: c.objects, Defaults: c.defaults},
		CRDs:          c.crds,
		OperatorImage: "registry.example.com/operator:same",
	}
	b, err := bundle.New(in)
	fixture.Must(t, err)
	return diff.Side{Input: in, Bundle: b}
}

// compare takes a step in which only the charts' content changes.
func compare(t *testing.T, before, after content) diff.Report {
	t.Helper()
	return diff.Compare(side(t, 0, before), side(t, 1, after))
}

// definition returns a CRD whose spec has the given properties.
func definition(t *testing.T, plural, properties string) crd.CRD {
	t.Helper()
	c, err := crd.Parse(fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s.example.com}
spec:
  group: example.com
  names: {kind: %[1]s}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {properties: {spec: {properties: %s}}}}}
`, plural, properties))
	fixture.Must(t, err)
	return c
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

// from returns a report's end, starting at a heading.
func from(report, heading string) string {
	_, rest, _ := strings.Cut(report, "\n"+heading+"\n")
	return rest
}

func TestNoChange(t *testing.T) {
	report := compare(t, content{}, content{})

	expectText(t, report.Text(), `Sample 1.0.0 to 1.1.0

Kubernetes: no change

Images: no change

Operator's RBAC: no change

Objects: no change

Values: no change

CRDs: no change
`)
	if got := strings.Count(report.Document().Markdown(), "\n\nNo change.\n"); got != 6 {
		t.Errorf("%d sections say that nothing changed:\n%s", got, report.Document().Markdown())
	}
}

func TestEachTopic(t *testing.T) {
	server := chart.Object{
		GVK:    schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"},
		Name:   "server",
		Images: []string{"example.com/server:1"},
	}
	before := content{
		objects:  []chart.Object{server},
		defaults: config.Values{"gone": true, "kept": 1, "tree": map[string]any{"list": []any{1}}},
	}

	server.Images = []string{"example.com/server:2"}
	sweeper := chart.Object{GVK: schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"}, Name: "sweep", Hook: "pre-delete"}
	after := content{
		objects:  []chart.Object{server, sweeper},
		defaults: config.Values{"kept": 1, "tree": map[string]any{"list": []any{1, 2}, "empty": map[string]any{}}},
	}

	expectText(t, diff.Compare(side(t, 1, before), side(t, 2, after)).Text(), `Sample 1.1.0 to 1.2.0

Kubernetes
  ~ supported: 1.30-1.33 -> 1.32-1.35

Images
  ~ server: example.com/server:1 -> example.com/server:2

Operator's RBAC
  + jobs.batch: create,delete,get,list,patch,update,watch

Objects
  + Job sweep: batch/v1, pre-delete hook

Values
  - gone: true
  + tree.empty: {}
  ~ tree.list: [1] -> [1,2]

CRDs: no change
`)
}

func TestAChangeOfAnEmbeddedSchemaIsListedOnce(t *testing.T) {
	withServer := func(properties string) content {
		embedded := "{template: {properties: {spec: {properties: " + properties + "}}}}"
		return content{crds: []crd.CRD{definition(t, "fleets", embedded), definition(t, "servers", properties)}}
	}

	report := compare(t, withServer("{old: {type: string}}"), withServer("{new: {type: string}}"))

	expectText(t, from(report.Text(), "CRDs"), `  ! servers, fleets v1.spec.old: field removed [OLM v1 refuses]
  ~ servers, fleets v1.spec.new: field added

OLM v1 refuses this upgrade unless its preflight is off: see install --waive-preflight.
`)
}

func TestMarkdownLeadsWithTheRefusals(t *testing.T) {
	before := content{crds: []crd.CRD{definition(t, "servers", "{port: {type: string}}")}}
	after := content{crds: []crd.CRD{definition(t, "servers", "{port: {type: integer}}")}}

	markdown := compare(t, before, after).Document().Markdown()

	lead, _, _ := strings.Cut(markdown, "\n### ")
	expectText(t, lead, `## Sample 1.0.0 to 1.1.0

> **OLM v0 refuses this upgrade if an existing object does not fit the new schema.**

> **OLM v1 refuses this upgrade unless its preflight is off: see install --waive-preflight.**
`)
	expectText(t, from(markdown, "|---|---|---|---|"),
		"| `servers` | `v1.spec.port` | `type changed from \"string\" to \"integer\"` | OLM v0 may refuse; OLM v1 refuses |\n")
}
