//go:build real

package release

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestAChartThatDisagreesWithItsVersionIsRefused(t *testing.T) {
	dir := t.TempDir()
	r := usualMachine.release(t, dir, "--repo", harness.Shared("agones-charts-odd"))
	if r.status != 1 || r.versions() != "1.52.1" {
		t.Errorf("status %d, built %s", r.status, r.versions())
	}

	const want = `[{vendor 1.54.0 the chart disagrees with its version: its appVersion is "1.54.0-dev" and its image tag is "1.54.0-dev"}]`
	if fmt.Sprint(r.Failed) != want {
		t.Errorf("failed: %v", r.Failed)
	}
	if _, err := os.Stat(dir + "/charts/agones/agones-1.54.0.tgz"); err == nil {
		t.Error("the refused chart was written")
	}
}

func TestAReleaseCandidateStaysOutOfStable(t *testing.T) {
	dir := t.TempDir()
	mustRelease(t, dir, "--repo", harness.Shared("agones-charts"), "--versions", "1.28.0")
	mustRelease(t, dir, "--repo", harness.Shared("agones-charts-odd"), "--versions", "1.29.0-rc")

	for channel, want := range map[string]string{
		"stable":    "1.28.0 (the head)",
		"candidate": "1.28.0 -> 1.29.0-rc (the head)",
	} {
		hops := run(t, harness.Binary(), "-C", dir, "graph", "--from", "1.28.0", "--channel", channel)
		if strings.Count(hops, ": "+want) != olmVersions {
			t.Errorf("hops: %s", hops)
		}
	}
}

// Each case is what upstream's next release might bring. It is covered by the bundle, or it stops with the template named.
func TestNextUpstreamRelease(t *testing.T) {
	last := realChart(t, "1.60.0")
	next := last.As("1.61.0")
	const policy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata:\n  name: agones\nspec:\n  podSelector: {}\n"
	const controller, container = "templates/controller.yaml", "      containers:\n"

	for name, c := range map[string]struct {
		chart          fixture.Chart
		inCSV, refusal string
	}{
		"nothing new": {chart: next, inCSV: "minKubeVersion: 1.34.0"},
		"new kind":    {chart: next.With("templates/policy.yaml", policy), inCSV: "- networkpolicies"},
		"new image": {
			chart: next.Edited(t, controller, container, container+"      - name: proxy\n        image: registry.example.com/proxy:3\n"),
			inCSV: "- image: registry.example.com/proxy:3",
		},
		"kind behind a new gate": {
			chart: next.Edited(t, "defaultfeaturegates.yaml", "Example: false", "Example: false\nPolicies: false").
				With("templates/policy.yaml", `{{- if (include "agones.featureGates" . | fromYaml).Policies }}`+"\n"+policy+"{{- end }}"),
			inCSV: "- networkpolicies",
		},
		"kind behind a new value": {
			chart:   next.With("templates/policy.yaml", "{{- if .Values.agones.policy }}\n"+policy+"{{- end }}"),
			refusal: "templates/policy.yaml:3",
		},
		"image behind a new value": {
			chart:   next.Edited(t, controller, container, container+"{{- if .Values.proxy }}\n      - name: proxy\n        image: registry.example.com/proxy:3\n{{- end }}\n"),
			refusal: `no profile renders "image: registry.example.com/proxy:3"`,
		},
		"new hook": {
			chart:   next.With("templates/policy.yaml", strings.Replace(policy, "spec:", "  annotations:\n    helm.sh/hook: pre-upgrade\nspec:", 1)),
			refusal: "templates/policy.yaml: error: NetworkPolicy agones is a pre-upgrade hook",
		},
		"random value": {
			chart: next.Edited(t, controller, "      annotations:\n", "      annotations:\n        roll: {{ randAlphaNum 5 }}\n"),
			inCSV: "name: agones-operator.v1.61.0",
		},
		"new certificate": {
			chart: next.Edited(t, "templates/processor.yaml", "apiVersion:", "{{- $ca := genCA \"processor\" 365 }}\napiVersion:"),
			inCSV: "name: agones-operator.v1.61.0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			r := usualMachine.release(t, dir, "--repo", fixture.Repository(t, last, c.chart))
			if c.refusal != "" {
				if r.status != 1 || r.versions() != "1.60.0" || !strings.Contains(r.stderr, c.refusal) {
					t.Errorf("status %d, built %s, and no %q in:\n%s", r.status, r.versions(), c.refusal, r.stderr)
				}
				return
			}

			csv := fixture.ReadFile(t, dir+"/bundles/agones-operator/1.61.0/manifests/agones-operator.clusterserviceversion.yaml")
			if r.versions() != "1.60.0 1.61.0" || !strings.Contains(csv, c.inCSV) {
				t.Errorf("built %s; the CSV may lack %q\n%s", r.versions(), c.inCSV, r.stderr)
			}
		})
	}
}

func TestDiffMarksWhatOLMRefuses(t *testing.T) {
	dir := t.TempDir()
	run(t, harness.Binary(), "-C", dir, "vendor", "--repo", harness.Shared("agones-charts"))

	for step, wants := range map[string][]string{
		"1.18.0 1.19.0": {"ephemeral.readOnly: field removed [OLM v1 refuses]", "+ servicemonitors.monitoring.coreos.com: create", "~ supported: 1.20-1.20 -> 1.21-1.21"},
		"1.39.0 1.40.0": {`default changed from none to "Ascending" [OLM v1 refuses]`},
		"1.44.0 1.45.0": {"hostAliases[].ip: now required [OLM v0 may refuse; OLM v1 refuses]"},
		"1.51.0 1.52.0": {"+ Deployment agones-processor: apps/v1", "+ agones-processor: us-docker", "+ agones.allocator.processor.replicas: 2"},
	} {
		got := run(t, harness.Binary(), append([]string{"-C", dir, "diff"}, strings.Fields(step)...)...)
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %q in:\n%s", step, want, got)
			}
		}
	}

	if got := run(t, harness.Binary(), "-C", dir, "diff", "1.59.0", "1.60.0"); strings.Contains(got, "refuse") {
		t.Errorf("a safe step is marked:\n%s", got)
	}
}
