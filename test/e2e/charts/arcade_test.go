//go:build real

package charts

import (
	"encoding/base64"
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/arcade"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func secretsOf(t *testing.T, c *harness.Cluster, names ...string) map[string]string {
	t.Helper()
	values := map[string]string{}
	for _, name := range names {
		secret, err := c.Kube.CoreV1().Secrets(c.Product.Namespace).Get(t.Context(), name, metav1.GetOptions{})
		harness.Check(t, err)
		for key, value := range secret.Data {
			values[name+"/"+key] = string(value)
		}
	}
	return values
}

func hooksHaveRun(t *testing.T, c *harness.Cluster, want map[string]int) {
	t.Helper()
	got := map[string]int{}
	for _, hook := range []string{"seed", "migrate", "cleanup"} {
		if runs := c.JobRuns("arcade-" + hook); runs > 0 {
			got[hook] = runs
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the hooks have run %v times, want %v", got, want)
	}
}

func TestChartWithEveryFeature(t *testing.T) {
	t.Parallel()
	p := publish(t, "arcade", fixture.Repository(t, arcade.Chart(t)))
	t.Run("passes operator-sdk and scorecard", p.passesOperatorSDK)

	c := p.install(t)
	generated := []string{"arcade-keys", "arcade-scores", "arcade-once"}
	first := secretsOf(t, c, generated...)

	step(t, "settles at once", func(t *testing.T) {
		c.AwaitReady(t, arcade.Version)
		c.AwaitDeployed(t, "delete hook armed")
		staysAt(t, c, 1)
		hooksHaveRun(t, c, map[string]int{"seed": 1})
		p.matchesHelm(t, c)
	})

	step(t, "shows no generated value", func(t *testing.T) {
		shown := c.Kubectl(t, "get", "arcades,events", "--all-namespaces", "--output", "yaml") + c.OperatorLog()
		for key, value := range first {
			if strings.Contains(shown, value) || strings.Contains(shown, base64.StdEncoding.EncodeToString([]byte(value))) {
				t.Errorf("the status, an event or the log has %s", key)
			}
		}
	})

	step(t, "may escalate only its aggregated role", func(t *testing.T) {
		account := "--as=system:serviceaccount:" + c.Product.Namespace + ":" + c.Product.Package
		harness.Check(t, c.Try("kubectl", "auth", "can-i", "escalate", "clusterroles/arcade-staff", account))
		if c.Try("kubectl", "auth", "can-i", "escalate", "clusterroles/admin", account) == nil {
			t.Error("the operator may escalate any role")
		}
		harness.Eventually(t, "the aggregated rules", func() error {
			if !strings.Contains(c.Kubectl(t, "get", "clusterrole", "arcade-staff", "--output", "jsonpath={.rules}"), "cabinets") {
				return errors.New("they are missing")
			}
			return nil
		})
	})

	step(t, "refuses a spec that needs a permission it lacks", func(t *testing.T) {
		c.PatchSpec(t, "{greeting: never, extraObjects: [{apiVersion: v1, kind: LimitRange, metadata: {name: extra}}]}")
		c.AwaitFailure(t, "arcade", "rights that the operator lacks", "create, delete, get, update on limitranges")
		hooksHaveRun(t, c, map[string]int{"seed": 1})
	})

	step(t, "keeps what it generated through a change", func(t *testing.T) {
		c.PatchSpec(t, "{greeting: null, extraObjects: null, players: [alan, ada, grace], sessions: {enabled: true}, policy: closed}")
		c.AwaitReady(t, arcade.Version)
		staysAt(t, c, 2)
		hooksHaveRun(t, c, map[string]int{"seed": 1, "migrate": 1})

		now := secretsOf(t, c, generated...)
		if now["arcade-keys/player-alan"] == "" {
			t.Error("the new player has no password")
		}
		delete(now, "arcade-keys/player-alan")
		if diff := cmp.Diff(first, now); diff != "" {
			t.Errorf("-before +after:\n%s", diff)
		}
	})

	step(t, "refuses another name", func(t *testing.T) {
		other := c.Product.NewResource(t, "{}")
		other.SetName("penny")
		c.CreateResource(t, other)
		c.AwaitFailure(t, "penny", "trophies.arcade.example.com", "Name the resource arcade")
		c.DeleteResource(t, "penny")
	})

	step(t, "is removed cleanly", func(t *testing.T) {
		removesCleanly(t, c)
		hooksHaveRun(t, c, map[string]int{"seed": 1, "migrate": 1, "cleanup": 1})
		if secretsOf(t, c, "arcade-once")["arcade-once/id"] != first["arcade-once/id"] {
			t.Error("the install hook's Secret has changed, and Helm would leave it alone")
		}
	})
}
