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

// runtimeCost is what one runtime needs to run the newest Agones.
type runtimeCost struct {
	idle time.Duration
	// alone and crowded are peaks in MiB, without and with other people's Secrets.
	alone, crowded int64
}

func TestOperator(t *testing.T) {
	var ours, stock runtimeCost
	t.Run("ours", func(t *testing.T) { ours = measureRuntime(t, "", 200) })
	t.Run("stock", func(t *testing.T) { stock = measureRuntime(t, harness.StockRuntime(t), 10) })

	table := &results{}
	table.add(stock.idle >= 20*ours.idle,
		"CPU of an idle reconcile | %s | the stock runtime, %s | 1/%.0f | 1/20",
		ours.idle.Round(100*time.Microsecond), stock.idle.Round(time.Millisecond), float64(stock.idle)/float64(ours.idle))
	table.add(ours.alone < 80,
		"Peak memory | %d MiB | the stock runtime, %d MiB | | 80 MiB", ours.alone, stock.alone)
	table.add(ours.crowded < 80,
		"The same beside 5,000 Secrets | %d MiB | the stock runtime, %d MiB | | 80 MiB", ours.crowded, stock.crowded)
	t.Log(table)
}

func measureRuntime(t *testing.T, config string, reconciles int) runtimeCost {
	const newest = "1.60.0"
	order := harness.RealCharts(newest)
	order.Config = config
	bundle := harness.Fulfil(t, order).Bundle(t, newest)

	c := harness.NewCluster(t)
	c.InstallBundle(t, bundle)
	c.CreateResource(t, bundle.Example(t, "Agones"))
	c.AwaitDeployed(t)
	c.AwaitReconciles(t, 3)

	operator := c.Operator(t)
	before := operator.CPUTime(t)
	c.AwaitReconciles(t, reconciles)
	cost := runtimeCost{idle: (operator.CPUTime(t) - before) / time.Duration(reconciles)}

	// The heaviest work there is: an upgrade that issues every certificate.
	peakOfRotation := func(rotation string) int64 {
		c.PatchSpec(t, "{operator: {rotateCertificates: "+rotation+"}}")
		c.AwaitReconciles(t, 3)
		return c.Operator(t).PeakMemory(t) >> 20
	}
	cost.alone = peakOfRotation("first")

	createSecrets(t, c)
	c.RestartOperator(t)
	cost.crowded = peakOfRotation("second")
	return cost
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
