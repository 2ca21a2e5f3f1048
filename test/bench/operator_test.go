//go:build real

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

const newestAgones = "1.60.0"

func runNewest(t *testing.T, request harness.Request) *harness.Cluster {
	bundle := harness.PublishInTurn(t, request).Bundle(t, newestAgones)
	c := harness.NewCluster(t)
	c.InstallBundle(t, bundle)
	c.CreateResource(t, bundle.Example(t, "Agones"))
	c.AwaitDeployed(t)
	c.AwaitReconciles(t, 3)
	return c
}

// TestOperatorBesideEarlier compares the operator with that of the release whose engine was made of templates.
func TestOperatorBesideEarlier(t *testing.T) {
	request, release := harness.RealCharts(newestAgones), harness.TemplateEngineRelease
	ours, earlier := runNewest(t, request), runNewest(t, release.Runs(t, request))
	ourCPU, earlierCPU := cpuOfRender(t, ours), cpuOfRender(t, earlier)
	ourPeak, earlierPeak := peakOfRotation(t, ours, "first"), peakOfRotation(t, earlier, "first")

	table := &results{}
	table.add("CPU of a reconcile that renders the chart | %s | %s, %s | %.2f times as much",
		ourCPU, release.Commit, earlierCPU, float64(ourCPU)/float64(earlierCPU))
	table.add("The operator's peak memory | %d MiB | %s, %d MiB | %.2f times as much",
		ourPeak, release.Commit, earlierPeak, float64(ourPeak)/float64(earlierPeak))
	t.Log(table)
}

// TestOperator measures what the operator needs to run the newest Agones.
func TestOperator(t *testing.T) {
	c := runNewest(t, harness.RealCharts(newestAgones))
	table := &results{}
	defer t.Log(table)
	table.add("CPU of an idle reconcile | %s | |", cpuOfEach(t, c, 200, func(int) { c.AwaitReconciles(t, 1) }))
	table.add("CPU of an edit, until it has rolled out | %s | |", cpuOfEach(t, c, 10, func(round int) {
		c.PatchSpec(t, fmt.Sprintf("{agones: {ping: {replicas: %d}}}", 3+round%2))
		c.AwaitReconciles(t, 2)
	}))

	table.add("The operator's peak memory, after those edits | %d MiB | |", peakOfRotation(t, c, "first"))

	createSecrets(t, c)
	c.RestartOperator(t)
	table.add("The same beside 5,000 Secrets | %d MiB | |", peakOfRotation(t, c, "second"))
}

// peakOfRotation gives the operator's peak in MiB after the heaviest work there is: an upgrade that issues every certificate.
func peakOfRotation(t *testing.T, c *harness.Cluster, rotation string) int64 {
	c.PatchSpec(t, "{operator: {rotateCertificates: "+rotation+"}}")
	c.AwaitReconciles(t, 3)
	return c.Operator(t).PeakMemory(t) >> 20
}

// cpuOfRender annotates a Secret that the chart looks up, so that the operator renders and finds nothing to change.
func cpuOfRender(t *testing.T, c *harness.Cluster) time.Duration {
	const rounds, counter = 30, "agones_olm_renders_total"
	before := c.Metric(t, counter)
	each := cpuOfEach(t, c, rounds, func(round int) {
		c.Kubectl(t, "annotate", "--overwrite", "--namespace", harness.Namespace, "secret/allocator-client-ca", fmt.Sprint("round=", round))
		c.AwaitReconciles(t, 1)
	})

	renders := time.Duration(c.Metric(t, counter) - before)
	if renders < rounds/2 {
		t.Fatalf("%d changes made only %d renders", rounds, renders)
	}
	return (each * rounds / renders).Round(time.Millisecond)
}

// cpuOfEach returns the operator's mean CPU time for a round of work.
func cpuOfEach(t *testing.T, c *harness.Cluster, rounds int, work func(round int)) time.Duration {
	operator := c.Operator(t)
	before := operator.CPUTime(t)
	for round := range rounds {
		work(round)
	}
	return ((operator.CPUTime(t) - before) / time.Duration(rounds)).Round(100 * time.Microsecond)
}

func createSecrets(t *testing.T, c *harness.Cluster) {
	const count, size = 5000, 8 << 10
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
