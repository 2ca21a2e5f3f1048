//go:build real

package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const nameLabel = "app.kubernetes.io/name"

// OperatorLog returns what all the operator's pods have printed so far.
func (c *Cluster) OperatorLog() string {
	log, _ := os.ReadFile(filepath.Join(c.logs, c.Product.Package+".log"))
	return string(log)
}

func (c *Cluster) isOperator(pod *corev1.Pod) bool {
	return pod.Labels[nameLabel] == c.Product.Package
}

// Operator waits until exactly one operator runs and is ready.
func (c *Cluster) Operator(t testing.TB) *Process {
	t.Helper()
	return c.soleOperator(t, func(*corev1.Pod) bool { return true })
}

func (c *Cluster) soleOperator(t testing.TB, wanted func(*corev1.Pod) bool) (operator *Process) {
	t.Helper()
	Eventually(t, "the operator's pod", func() error {
		c.kubelet.mu.Lock()
		pods := slices.DeleteFunc(slices.Clone(c.kubelet.running), func(p *runningPod) bool { return !c.isOperator(p.Pod) })
		c.kubelet.mu.Unlock()

		switch {
		case len(pods) != 1:
			return fmt.Errorf("there are %d", len(pods))
		case !wanted(pods[0].Pod):
			return errors.New("the old one still runs")
		case !pods[0].ready():
			return errors.New("it is not ready")
		}
		operator = pods[0].containers[0].describe()
		return nil
	})
	return operator
}

// RestartOperator deletes the operator's pod and waits for the next.
func (c *Cluster) RestartOperator(t testing.TB) {
	t.Helper()
	old := c.Operator(t).Pod
	Check(t, c.Kube.CoreV1().Pods(old.Namespace).Delete(t.Context(), old.Name, metav1.DeleteOptions{}))
	c.awaitOperator(t, func(pod *corev1.Pod) bool { return pod.UID != old.UID })
}

// KillOperator ends the operator's process with SIGKILL. The fake kubelet starts it again a second later.
func (c *Cluster) KillOperator(t testing.TB, operator *Process) {
	t.Helper()
	_ = operator.process.Kill() // it may have lost its lease and ended
	Eventually(t, "the operator to die", func() error {
		if state := operator.container.status(); state.Ready && state.RestartCount == operator.restarts {
			return errors.New("it still runs")
		}
		return nil
	})
	c.DropLease(t)
}

func (c *Cluster) awaitOperator(t testing.TB, wanted func(*corev1.Pod) bool) {
	t.Helper()
	c.soleOperator(t, wanted)
	c.DropLease(t)
}

// DropLease spares an operator the wait for its dead predecessor's lease to expire.
func (c *Cluster) DropLease(t testing.TB) {
	t.Helper()
	Check(t, ignoreGone(c.Kube.CoordinationV1().Leases(c.Product.Namespace).Delete(t.Context(), c.Product.Package, metav1.DeleteOptions{})))
}

// Nudge asks for a reconcile of the usual resource, by a change to an annotation.
func (c *Cluster) Nudge(t testing.TB) {
	t.Helper()
	nudge := fmt.Sprintf("metadata: {annotations: {test/nudge: '%d'}}", time.Now().UnixNano())
	c.Patch(t, c.Product.Resources, c.Product.Namespace, c.Product.Name, nudge)
}

// AwaitReconciles has the operator reconcile the usual resource n more times and find nothing to upgrade.
func (c *Cluster) AwaitReconciles(t testing.TB, n int) {
	t.Helper()
	for range n {
		from := len(c.OperatorLog())
		c.Nudge(t)

		Eventually(t, "a reconcile", func() error {
			if !strings.Contains(c.OperatorLog()[from:], "Reconciled release") {
				return errors.New("each one fails, or makes a revision")
			}
			return nil
		})
	}
}
