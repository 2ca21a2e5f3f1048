//go:build real

package harness

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Process is one run of a container.
type Process struct {
	Pod *corev1.Pod

	container *container
	process   *os.Process
	restarts  int32
}

func (c *container) describe() *Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &Process{Pod: c.pod.Pod, container: c, process: c.process, restarts: c.state.RestartCount}
}

// Path says where the tests can read a file of the container.
func (p *Process) Path(name string) string { return filepath.Join(p.container.root.dir, name) }

// Freeze stops the process where it is, so that a test can do several things before it sees any.
func (p *Process) Freeze(t testing.TB) {
	t.Helper()
	Check(t, p.process.Signal(syscall.SIGSTOP))
}

// Scrape asks the port "metrics" for /metrics, with a token unless that is empty.
func (p *Process) Scrape(t testing.TB, token string) (status int, body string) {
	t.Helper()
	url := "https://" + p.container.address(intstr.FromString("metrics")) + "/metrics"
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	Check(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}

	response, err := podTransport().RoundTrip(request)
	Check(t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	Check(t, err)
	return response.StatusCode, string(text)
}

// Metric adds up the operator's series of a name, as the administrator sees them.
func (c *Cluster) Metric(t testing.TB, name string) (sum float64) {
	t.Helper()
	status, body := c.Operator(t).Scrape(t, c.config.BearerToken)
	series := regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(body, -1)
	if len(series) == 0 {
		t.Fatalf("the metrics, with status %d, have no %s", status, name)
	}

	for _, match := range series {
		value, err := strconv.ParseFloat(match[1], 64)
		Check(t, err)
		sum += value
	}
	return sum
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// PeakMemory returns the most bytes that the process ever had resident, the pages of its binary included.
func (p *Process) PeakMemory(t testing.TB) int64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.process.Pid))
	Check(t, err)

	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		t.Fatalf("the kernel reports no peak:\n%s", status)
	}
	kibibytes, err := strconv.ParseInt(string(match[1]), 10, 64)
	Check(t, err)
	return kibibytes << 10
}

// CPUTime returns how long the process's threads have run.
func (p *Process) CPUTime(t testing.TB) (total time.Duration) {
	t.Helper()
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.process.Pid))
	Check(t, err)

	// After the name come the state, ten other fields, and the user and system times in hundredths of a second.
	_, rest, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(rest)[11:13] {
		ticks, err := strconv.Atoi(field)
		Check(t, err)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}
