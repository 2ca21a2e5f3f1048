//go:build real

package e2e

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/test/harness"
)

// games are the Fleets and GameServers of a cluster, whole: any write to one shows in its resourceVersion.
type games []unstructured.Unstructured

// startGames creates upstream's example Fleet and GameServer.
// Agones must not be installed, because no pod would answer its webhooks.
func startGames(t *testing.T, c *harness.Cluster) games {
	t.Helper()
	for _, example := range []string{"fleet.yaml", "gameserver.yaml"} {
		// The API server takes a moment to forget a deleted webhook.
		harness.Eventually(t, example, func() error {
			return c.Try("kubectl", "create", "--validate=false", "-f", harness.Shared("agones-examples", example))
		})
	}

	started := listGames(t, c)
	if len(started) != 2 {
		t.Fatalf("there are %d Fleets and GameServers, want one of each", len(started))
	}
	return started
}

func listGames(t *testing.T, c *harness.Cluster) (all games) {
	t.Helper()
	for _, resource := range []schema.GroupVersionResource{harness.Fleets, harness.GameServers} {
		list, err := c.Dynamic.Resource(resource).List(t.Context(), metav1.ListOptions{})
		harness.Check(t, err)
		all = append(all, list.Items...)
	}
	return all
}

func (g games) expectUntouched(t *testing.T, c *harness.Cluster) {
	t.Helper()
	if diff := cmp.Diff(g, listGames(t, c)); diff != "" {
		t.Errorf("Fleets or GameServers changed (-before +after):\n%s", diff)
	}
}
