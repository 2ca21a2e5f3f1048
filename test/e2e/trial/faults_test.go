//go:build real

package trial

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	// Only a real cluster has that account, so no render shows the second lookup.
	hiddenLookup = `{{- if lookup "v1" "ServiceAccount" "default" "default" }}{{ $_ := lookup "v1" "Node" "" "" }}{{ end }}`

	countsRevisions = `apiVersion: v1
kind: ConfigMap
metadata: {name: revisions}
data:
  seen: "{{ range (lookup "v1" "Secret" .Release.Namespace "").items }}{{ .metadata.name }} {{ end }}"
`
	fixedAddress = `apiVersion: v1
kind: Service
metadata: {name: fixed}
spec: {clusterIP: 192.0.2.7, ports: [{port: 80}]}
`
	// The chart makes that account only after the hook.
	earlyHook = `apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-install}}
spec:
  template:
    spec:
      serviceAccountName: lobby-server
      restartPolicy: Never
      containers: [{name: migrate, image: registry.example.com/tools/kubectl:1.34}]
`
	password = `apiVersion: v1
kind: Secret
metadata: {name: login}
data: {password: {{ randAlphaNum 16 | b64enc }}}
`
)

func TestFaultOfABuildStopsItsRelease(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		template string
		words    []string
	}{
		"a missing permission":                        {hiddenLookup, []string{"install the example", `cannot list resource "nodes"`}},
		"a chart that never settles":                  {countsRevisions, []string{"settle", "ConfigMap revisions"}},
		"an object that the API server alone refuses": {fixedAddress, []string{"install the example", "Service sample-system/fixed", "192.0.2.7", "valid range"}},
		"a hook that fails":                           {earlyHook, []string{"install the example", "Job sample-system/migrate", `serviceaccount "lobby-server" not found`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			summary := p.release(t, 1, []fixture.Chart{fixture.Sample(t, "1.2.0").With("templates/fault.yaml", fault.template)}, "--test")

			expectEqual(t, "the tests", outcomes(summary.Tests), "1.2.0 failed")
			expectStopped(t, p, summary, append(fault.words, "the build 1.2.0"))
		})
	}
}

func TestFaultOfAnEdgeStopsItsRelease(t *testing.T) {
	t.Parallel()
	old, next := fixture.Sample(t, "1.1.1"), fixture.Sample(t, "1.2.0")
	relabelled := next.With("templates/server.yaml", strings.ReplaceAll(string(next.Files["templates/server.yaml"]), "app: lobby-server", "app: lobby"))

	for name, fault := range map[string]struct {
		old, next fixture.Chart
		words     []string
	}{
		"an immutable field": {old, relabelled, []string{`"upgrade"`, "Deployment sample-system/lobby-server", "field is immutable"}},
		"a CRD that refuses existing objects": {
			old, next.Edited(t, "values.yaml", "maxPlayers: 100", "maxPlayers: 4"),
			[]string{"keep the objects", "Lobby default/", "spec.players", "less than or equal to 4"},
		},
		"a password that changes": {
			old.With("templates/login.yaml", password), next.With("templates/moved.yaml", password),
			[]string{"keep certificates and passwords", "the key password of Secret sample-system/login"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.release(t, 0, []fixture.Chart{fault.old})
			summary := p.release(t, 1, []fixture.Chart{fault.old, fault.next}, "--test")

			expectEqual(t, "the tests", outcomes(summary.Tests), "1.1.1 to 1.2.0 failed\n1.2.0 passed")
			expectStopped(t, p, summary, append(fault.words, "the upgrade from 1.1.1 to 1.2.0"))
		})
	}
}

// expectStopped checks that 1.2.0 is not in the registry, that the failure has the words, and that its logs are all that is left.
func expectStopped(t *testing.T, p project, summary release.Summary, words []string) {
	t.Helper()
	failure, logs := summary.Failed[0], summary.Tests[0].Logs
	t.Log(failure.Error)
	expectEqual(t, "the failure", fmt.Sprint(failure.Stage, " ", failure.Version), "test 1.2.0")
	expectWords(t, failure.Error, append(words, logs)...)

	expectEqual(t, "what is left", fmt.Sprint(p.leftInTemp()), "["+logs+"]")
	expectWords(t, fixture.ReadFile(t, filepath.Join(logs, "operator-1.2.0.log")), "Starting")
	for tag := range fixture.Tags(t, p.registry, "sample", "sample-operator", "sample-operator-catalog") {
		if strings.Contains(tag, "1.2.0") {
			t.Errorf("%s is published", tag)
		}
	}
}
