package apply

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestParseHooks(t *testing.T) {
	job := func(name, spec string, weight int, event release.HookEvent, policies ...release.HookDeletePolicy) *release.Hook {
		manifest := fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {%s}}", name, spec)
		return &release.Hook{Name: name, Manifest: manifest, Weight: weight, Events: []release.HookEvent{event}, DeletePolicies: policies}
	}
	hooks, err := ParseHooks([]*release.Hook{
		job("kept", "", 2, release.HookPreDelete),
		job("cleared", "", 1, release.HookPreDelete, release.HookSucceeded),
		job("expiring", "ttlSecondsAfterFinished: 0", 3, release.HookPreDelete),
		job("also", "", 2, release.HookPreDelete),
		job("test", "", 0, release.HookTest),
		job("other", "", 0, release.HookPostInstall),
	}, Owner{}, meta.NewDefaultRESTMapper(nil))
	fixture.Must(t, err)

	got := fmt.Sprint(len(hooks), RefsOf(hooks.For(release.HookPreDelete).Objects()), hooks.Transient())
	if diff := cmp.Diff("5 [Job cleared Job also Job kept Job expiring] [Job cleared Job expiring]", got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOutcome(t *testing.T) {
	const job = "{apiVersion: batch/v1, kind: Job, metadata: {name: a, creationTimestamp: '2030-01-01T00:00:00Z'}, status: {conditions: [%s]}}"
	created := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

	for _, c := range []struct {
		condition string
		age       time.Duration
		want      string
	}{
		{"", time.Second, "waiting for the hook Job a"},
		{"", time.Hour, "the hook Job a has not ended within 1m0s"},
		{"{type: Failed, status: 'True', message: too many tries}", time.Second, "the hook Job a failed: too many tries"},
		{"{type: Complete, status: 'True'}", time.Hour, "<nil>"},
	} {
		live := &Object{}
		fixture.Must(t, yaml.Unmarshal(fmt.Appendf(nil, job, c.condition), live))
		now := func() time.Time { return created.Add(c.age) }
		waiting, err := HookRun{Applier: Applier{Now: now}, Timeout: time.Minute}.outcome(live)
		got := fmt.Sprint(err)
		if waiting != nil {
			got = waiting.Message
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
