//go:build real

package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const operatorLog = "operator.log"

// OperatorLog returns what all the operator's pods have printed so far.
func (c *Cluster) OperatorLog() string {
	log, _ := os.ReadFile(filepath.Join(c.logs, operatorLog))
	return string(log)
}

// Operator waits until exactly one operator runs and is ready.
func (c *Cluster) Operator(t testing.TB) *Container {
	t.Helper()
	return c.soleContainer(t, func(*corev1.Pod) bool { return true })
}

func (c *Cluster) soleContainer(t testing.TB, wanted func(*corev1.Pod) bool) (operator *Container) {
	t.Helper()
	Eventually(t, "the operator's pod", func() error {
		c.kubelet.mu.Lock()
		defer c.kubelet.mu.Unlock()

		running := c.kubelet.containers
		if len(running) != 1 {
			return fmt.Errorf("%d are ready", len(running))
		}

		operator = running[0]
		if !wanted(operator.Pod) {
			return errors.New("the old one still runs")
		}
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

// awaitOperator waits for a new operator, and spares it the wait for its dead predecessor's lease to expire.
func (c *Cluster) awaitOperator(t testing.TB, wanted func(*corev1.Pod) bool) {
	t.Helper()
	pod := c.soleContainer(t, wanted).Pod
	Check(t, c.Kube.CoordinationV1().Leases(pod.Namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}

// AwaitReconciles has the operator reconcile the usual resource n more times and find nothing to upgrade.
//
// Each is asked for by a change to an annotation. A reconcile costs seconds of CPU, so a short period would starve
// the other tests.
func (c *Cluster) AwaitReconciles(t testing.TB, n int) {
	t.Helper()
	for range n {
		from := len(c.OperatorLog())
		nudge := fmt.Sprintf("metadata: {annotations: {test/nudge: '%d'}}", time.Now().UnixNano())
		c.Patch(t, AgonesResources, Namespace, Name, nudge)

		Eventually(t, "a reconcile", func() error {
			if !strings.Contains(c.OperatorLog()[from:], "Reconciled release") {
				return errors.New("each one fails, or makes a revision")
			}
			return nil
		})
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// PeakMemory returns the most bytes that the process ever had resident, the pages of its binary included.
func (c *Container) PeakMemory(t testing.TB) int64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.process.Process.Pid))
	Check(t, err)

	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		t.Fatalf("the kernel reports no peak:\n%s", status)
	}
	kibibytes, err := strconv.ParseInt(string(match[1]), 10, 64)
	Check(t, err)
	return kibibytes << 10
}
