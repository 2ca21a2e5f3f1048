//go:build real

package e2e

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestRunningOperator holds the checks that need only some installed Agones, and so can share a cluster.
func TestRunningOperator(t *testing.T) {
	t.Parallel()
	c, bundle := withOperator(t, newest)
	c.CreateAgones(t, bundle.Example(t, "Agones"))
	c.AwaitDeployed(t)

	t.Run("schema", func(t *testing.T) { testSchema(t, c) })
	t.Run("metrics", func(t *testing.T) { testMetrics(t, c, bundle) })
	t.Run("memory", func(t *testing.T) { testMemory(t, c) })
}

func testMetrics(t *testing.T, c *harness.Cluster, bundle *harness.Bundle) {
	c.Kubectl(t, "create", "serviceaccount", "prometheus")
	c.Kubectl(t, "create", "clusterrolebinding", "prometheus",
		"--serviceaccount=default:prometheus", "--clusterrole="+bundle.ClusterRoles[0].Name)

	transport := c.Operator(t).Transport()
	// The operator makes up its own certificate.
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true} //nolint:gosec

	for account, want := range map[string]int{
		"":           http.StatusUnauthorized,
		"default":    http.StatusForbidden,
		"prometheus": http.StatusOK,
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://127.0.0.1:8443/metrics", nil)
		harness.Check(t, err)
		if account != "" {
			token, err := c.Token(t.Context(), "default", account)
			harness.Check(t, err)
			request.Header.Set("Authorization", "Bearer "+token)
		}

		response, err := transport.RoundTrip(request)
		harness.Check(t, err)
		harness.Check(t, response.Body.Close())
		if response.StatusCode != want {
			t.Errorf("account %q gets %s, want %d", account, response.Status, want)
		}
	}
}

func testMemory(t *testing.T, c *harness.Cluster) {
	const (
		count    = 5000
		size     = 8 << 10
		mebibyte = 1 << 20
	)
	// The heaviest work there is: a start, then an upgrade that issues every certificate.
	peakOfWork := func(rotation string) int64 {
		c.RestartOperator(t)
		c.PatchSpec(t, "{operator: {rotateCertificates: "+rotation+"}}")
		c.AwaitReconciles(t, 3)
		return c.Operator(t).PeakMemory(t)
	}

	installing := c.Operator(t).PeakMemory(t)
	alone := peakOfWork("first")
	createSecrets(t, c, count, size)
	crowded := peakOfWork("second")

	limit := c.Operator(t).Pod.Spec.Containers[0].Resources.Limits.Memory().Value()
	t.Logf("peak MiB: %d installing, %d upgrading, %d upgrading beside %d Secrets; limit %d",
		installing/mebibyte, alone/mebibyte, crowded/mebibyte, count, limit/mebibyte)
	if peak := max(installing, alone, crowded); limit < 2*peak {
		t.Errorf("the limit is less than twice the peak of %d MiB", peak/mebibyte)
	}
	// Caching the Secrets would cost more than their size. Half of it leaves room for the garbage collector's whims.
	if crowded > max(installing, alone)+count*size/2 {
		t.Error("other namespaces' Secrets raise the peak")
	}
}

func createSecrets(t *testing.T, c *harness.Cluster, count, size int) {
	c.CreateNamespace(t, "crowded")

	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		// Half go to a game server namespace, where the operator keeps a Secret of its own.
		where := []string{"default", "crowded"}[i%2]
		group.Go(func() error {
			_, err := c.Kube.CoreV1().Secrets(where).Create(t.Context(), &corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("other-", i)},
				StringData: map[string]string{"content": strings.Repeat("x", size)},
			}, metav1.CreateOptions{})
			return err
		})
	}
	harness.Check(t, group.Wait())
}
