//go:build real

// Package export hands what "agones-olm export" writes for the real charts to the real tools.
package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/cli"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func run(t *testing.T, args ...string) {
	t.Helper()
	var printed bytes.Buffer
	if status := cli.Run(t.Context(), args, nil, &printed, &printed); status != 0 {
		t.Fatalf("agones-olm %s: exit status %d\n%s", strings.Join(args, " "), status, &printed)
	}
}

func project(t *testing.T, versions string) string {
	t.Helper()
	dir := t.TempDir()
	run(t, "-C", dir, "vendor", "--repo", harness.Shared("agones-charts"), "--versions", versions)
	return dir
}

func schemaOf(t *testing.T, dir, version string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "schema.json")
	run(t, "-C", dir, "export", "kustomize-schema", "--version", version, "--output", file)
	return fixture.ReadFile(t, file)
}

// build patches one object. With no schema, Kustomize uses its own.
func build(t *testing.T, program []string, schema, base, patch string) any {
	t.Helper()
	kustomization := "resources: [base.yaml]\npatches: [{path: patch.yaml}]\n"
	if schema != "" {
		kustomization += "openapi: {path: schema.json}\n"
	}

	dir := t.TempDir()
	fixture.WriteFile(t, filepath.Join(dir, "kustomization.yaml"), kustomization)
	fixture.WriteFile(t, filepath.Join(dir, "schema.json"), schema)
	fixture.WriteFile(t, filepath.Join(dir, "base.yaml"), base)
	fixture.WriteFile(t, filepath.Join(dir, "patch.yaml"), patch)
	return parse(t, harness.Output(t, exec.Command(program[0], program[1], dir)))
}

func parse(t *testing.T, text string) (object any) {
	t.Helper()
	fixture.Must(t, yaml.Unmarshal([]byte(text), &object))
	return object
}

var kustomize = []string{"kustomize", "build"}

func TestOneVariableInTheExampleFleet(t *testing.T) {
	fleet := fixture.ReadFile(t, harness.Shared("agones-examples", "fleet.yaml"))
	const patch = `{apiVersion: agones.dev/v1, kind: Fleet, metadata: {name: simple-game-server},
  spec: {template: {spec: {template: {spec: {containers: [{name: simple-game-server, env: [{name: MODE, value: duel}]}]}}}}}}`
	const image = "              image:"
	want := parse(t, strings.Replace(fleet, image, "              env: [{name: MODE, value: duel}]\n"+image, 1))

	if without := fmt.Sprint(build(t, kustomize, "", fleet, patch)); strings.Contains(without, "image:") {
		t.Fatalf("the image survives with no schema, so this test shows nothing: %s", without)
	}

	dir := project(t, "1.11.0 || 1.32.0 || 1.60.0")
	for _, version := range []string{"1.11.0", "1.32.0", "1.60.0"} {
		schema := schemaOf(t, dir, version)
		for _, program := range [][]string{kustomize, {"kubectl", "kustomize"}} {
			if diff := cmp.Diff(want, build(t, program, schema, fleet, patch)); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", version, program[0], diff)
			}
		}
	}
}

const (
	podBefore = `{spec: {volumes: [{name: maps, emptyDir: {}}], initContainers: [{name: fetch, image: fetch}],
  containers: [{name: game, image: game, args: [a], env: [{name: A, value: a}], volumeMounts: [{name: maps, mountPath: /maps}],
    ports: [{containerPort: 7000, protocol: TCP}, {containerPort: 7000, protocol: UDP}]}]}}`
	podPatch = `{spec: {volumes: [{name: logs, emptyDir: {}}], initContainers: [{name: fetch, args: [x]}],
  containers: [{name: game, args: [b], env: [{name: B, value: b}], volumeMounts: [{name: logs, mountPath: /logs}],
    ports: [{containerPort: 7000, protocol: UDP, name: play}]}]}}`
)

func object(apiVersion, kind, spec string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, spec: %s}", apiVersion, kind, spec)
}

// mergedPod is podBefore with podPatch applied, as Kustomize's own schema does it for a Deployment.
func mergedPod(t *testing.T) string {
	workload := func(pod string) string { return object("apps/v1", "Deployment", "{template: "+pod+"}") }
	merged := build(t, kustomize, "", workload(podBefore), workload(podPatch))

	template, _, err := unstructured.NestedFieldNoCopy(merged.(map[string]any), "spec", "template")
	fixture.Must(t, err)
	text, err := json.Marshal(template)
	fixture.Must(t, err)
	return string(text)
}

func TestListsMerge(t *testing.T) {
	schema := schemaOf(t, project(t, "1.32.0"), "1.32.0")
	podAfter := mergedPod(t)

	t.Run("Agones's kinds merge a pod as a Deployment does", func(t *testing.T) {
		for kind, around := range map[string]string{
			"GameServer":    "%s",
			"GameServerSet": "{template: {spec: %s}}",
			"Fleet":         "{template: {spec: %s}}",
		} {
			with := func(ports, pod string) string {
				server := fmt.Sprintf("{ports: %s, template: %s}", ports, pod)
				return object("agones.dev/v1", kind, fmt.Sprintf(around, server))
			}
			base := with("[{name: game, containerPort: 1}, {name: query, containerPort: 2}]", podBefore)
			const ports = "[{name: game, containerPort: 1, protocol: TCP}, {name: query, containerPort: 2}]"
			patch, want := with(ports, podPatch), with(ports, podAfter)

			if diff := cmp.Diff(parse(t, want), build(t, kustomize, schema, base, patch)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", kind, diff)
			}
		}
	})

	t.Run("ports outlive a patch of something else", func(t *testing.T) {
		for _, ports := range []string{
			"[{containerPort: 1}]",
			"[{containerPort: 1}, {containerPort: 2}]",
			"[{name: game, containerPort: 1}, {containerPort: 2}, {containerPort: 3}]",
			"[{portPolicy: Passthrough}, {portPolicy: Passthrough}]",
		} {
			with := func(pod string) string {
				return object("agones.dev/v1", "GameServer", "{ports: "+ports+", template: "+pod+"}")
			}
			got := build(t, kustomize, schema, with(podBefore), object("agones.dev/v1", "GameServer", "{template: "+podPatch+"}"))
			if diff := cmp.Diff(parse(t, with(podAfter)), got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		}
	})

	t.Run("built-in kinds come out as with Kustomize's own schema", func(t *testing.T) {
		type example struct{ base, patch string }
		pods := func(apiVersion, kind, around string) example {
			return example{
				base:  object(apiVersion, kind, fmt.Sprintf(around, podBefore)),
				patch: object(apiVersion, kind, fmt.Sprintf(around, podPatch)),
			}
		}
		const webhooks = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, " +
			"metadata: {name: a, finalizers: [%s]}, webhooks: [%s]}"

		for _, e := range []example{
			pods("apps/v1", "Deployment", "{template: %s}"),
			pods("apps/v1", "StatefulSet", "{template: %s}"),
			pods("apps/v1", "DaemonSet", "{template: %s}"),
			pods("batch/v1", "Job", "{template: %s}"),
			pods("batch/v1", "CronJob", "{jobTemplate: {spec: {template: %s}}}"),
			{
				base:  object("v1", "Service", "{ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}"),
				patch: object("v1", "Service", "{ports: [{port: 53, protocol: UDP, name: dns}]}"),
			},
			{
				base:  fmt.Sprintf(webhooks, "a/a", "{name: a, sideEffects: None}"),
				patch: fmt.Sprintf(webhooks, "b/b", "{name: a, timeoutSeconds: 3}"),
			},
		} {
			want := build(t, kustomize, "", e.base, e.patch)
			got := build(t, kustomize, schema, e.base, e.patch)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%.50s (-own schema +ours):\n%s", e.base, diff)
			}
		}
	})
}
