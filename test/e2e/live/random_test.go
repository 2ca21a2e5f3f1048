//go:build real

package live

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/harness"
)

var (
	seed = flag.Uint64("seed", 1, "seed of TestRandomSteps")
	long = flag.Bool("long", false, "take all 200 steps also where no pods run")
)

// walk is a site under random steps, with the last good spec that they gave it.
type walk struct {
	*site
	random *rand.Rand

	replicas    int
	annotations map[string]any
	optional    bool
	rotations   int
	// clientCAs are those that the spec asks the allocator to trust, by their file's name.
	// With any, it also gives the allocator a certificate.
	clientCAs        map[string]any
	certificate, key string
}

// TestRandomSteps does not wait between steps, so each lands in the middle of whatever the ones before have set off.
func TestRandomSteps(t *testing.T) {
	harness.Long(t)
	onEachSubject(t, func(t *testing.T, s subject) {
		const stepsInRound = 20
		rounds := 10
		if !s.podsRun() && !*long {
			rounds = 2
		}
		w := &walk{site: newSite(t, s, harness.PublishInTurn(t, s.request())), random: rand.New(rand.NewPCG(*seed, 0))}
		w.replicas, w.annotations, w.clientCAs = 2, map[string]any{}, map[string]any{}
		w.settle(t)
		var sdk sdkClient
		if w.subject.isAgones() {
			sdk = newSDKClient(t, w.site)
			w.CreateNamespace(t, "other")
		}
		game := ""
		if s.podsRun() {
			game = s.play(t, w.Cluster)
		}

		for round := range rounds {
			var taken []string
			for range stepsInRound {
				taken = append(taken, w.take(t))
				time.Sleep(time.Duration(w.random.IntN(400)) * time.Millisecond)
			}
			t.Logf("round %d: %s", round, strings.Join(taken, "; "))

			w.setSpec(t, w.values())
			w.expectConvergence(t)
			w.expectNoWrite(t)
			if w.subject.isAgones() {
				sdk.expectToWork(t, w.site)
				w.expectClientCAs(t)
			}
			if game != "" {
				harness.Check(t, ping(game))
			}
		}
	})
}

func (w *walk) values() config.Values {
	paths := w.subject.paths
	values := w.subject.values
	if len(w.clientCAs) > 0 {
		values = values.With("agones.allocator.generateTLS", false).With("agones.allocator.clientCAs", maps.Clone(w.clientCAs)).
			With("agones.allocator.tlsCert", w.certificate).With("agones.allocator.tlsKey", w.key)
	}
	return values.
		With(paths.replicas, w.replicas).With(paths.annotations, maps.Clone(w.annotations)).With(paths.optional, w.optional).
		With("operator.rotateCertificates", fmt.Sprint(w.rotations))
}

// take does one step, and describes it.
func (w *walk) take(t *testing.T) string {
	switch n := w.random.IntN(140); {
	case n >= 100:
		return w.makeMistake(t)
	case n < 30:
		w.replicas, w.optional = 1+w.random.IntN(2), w.random.IntN(2) == 0
		w.annotations = map[string]any{fmt.Sprint("random-", w.random.IntN(3)): "x"}
		w.setSpec(t, w.values())
		return "edit"
	case n < 35:
		w.rotations++
		w.setSpec(t, w.values())
		return "rotate"
	case n < 45:
		w.setSpec(t, w.subject.spoil(w.values()))
		return "edit that the server refuses"
	case n < 52:
		w.setSpec(t, w.values().With(w.subject.paths.crds, true))
		return "edit that the chart refuses"
	case n < 64:
		w.KillOperator(t, w.Operator(t))
		return "kill"
	case n < 71:
		w.kubectl(t, "delete", "secrets", "-l", "owner=helm", "--wait=false", "--ignore-not-found")
		return "delete the history"
	case n < 97:
		return "delete " + w.deleteSomething(t)
	default:
		w.RestartAPIServer(t)
		return "restart the API server"
	}
}

func (w *walk) deleteSomething(t *testing.T) string {
	resource, err := w.Resource()
	harness.Check(t, err)
	// A running pod's token dies with its ServiceAccount, which no operator can mend.
	made := slices.DeleteFunc(resource.Status.Inventory, func(o harness.Made) bool { return o.Kind == "ServiceAccount" })

	victim := made[w.random.IntN(1000)%len(made)]
	if err := w.ClientFor(victim).Delete(t.Context(), victim.Name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		harness.Check(t, err)
	}
	return victim.Kind + " " + victim.Name
}

func (w *walk) expectConvergence(t *testing.T) {
	t.Helper()
	w.settle(t)
	w.awaitOneDeployedRevision(t)
	harness.Eventually(t, "the objects to match the spec", func() error { return w.mismatch(t) })

	if w.subject.podsRun() {
		harness.Eventually(t, "the webhooks", func() error { return w.subject.admit(t.Context(), w.Cluster, true) })
	}
	w.expectGamesUntouched(t)
}

func (w *walk) mismatch(t *testing.T) error {
	resource, err := w.Resource()
	if err != nil {
		return err
	}
	for _, made := range resource.Status.Inventory {
		if _, err := w.ClientFor(made).Get(t.Context(), made.Name, metav1.GetOptions{}); err != nil {
			return err
		}
	}

	_, err = w.Kube.CoreV1().Services(w.Product.Namespace).Get(t.Context(), w.subject.optionalService, metav1.GetOptions{})
	if exists := err == nil; exists != w.optional {
		return fmt.Errorf("the optional Service exists: %t", exists)
	}

	server := w.server(t).Spec
	annotations := map[string]any{}
	for key, value := range server.Template.Annotations {
		if strings.HasPrefix(key, "random-") || key == "spoilt" {
			annotations[key] = value
		}
	}
	if int(*server.Replicas) != w.replicas || !maps.Equal(annotations, w.annotations) {
		return fmt.Errorf("the server has %d replicas and %v, want %d and %v", *server.Replicas, annotations, w.replicas, w.annotations)
	}
	return nil
}
