//go:build real

package harness

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Two cores carry several clusters, so a probe gets longer than its pod asks for.
const probeTimeout = 10 * time.Second

func seconds(count int32) time.Duration { return time.Duration(count) * time.Second }

// probeReadiness waits at most a second before its first try, and tries often until one passes, to save the tests' time.
func (c *container) probeReadiness(running context.Context) {
	setReady := func(ready bool) { c.update(func(s *corev1.ContainerStatus) { s.Ready = ready }) }
	probe := c.spec.ReadinessProbe
	if probe == nil {
		setReady(true)
		return
	}

	var failures int32
	for wait := min(seconds(probe.InitialDelaySeconds), time.Second); pause(running, wait); {
		failures++
		if c.passes(running, probe) {
			failures = 0
			setReady(true)
		} else if failures >= probe.FailureThreshold {
			setReady(false)
		}

		wait = 100 * time.Millisecond
		if c.status().Ready {
			wait = seconds(probe.PeriodSeconds)
		}
	}
}

// probeLiveness kills a process that keeps failing its probe, unless its pod is on the way out.
func (c *container) probeLiveness(running, wanted context.Context, process *os.Process) {
	probe := c.spec.LivenessProbe
	if probe == nil {
		return
	}

	var failures int32
	for wait := seconds(probe.InitialDelaySeconds); pause(running, wait) && wanted.Err() == nil; wait = seconds(probe.PeriodSeconds) {
		failures++
		if c.passes(running, probe) {
			failures = 0
		} else if failures >= probe.FailureThreshold {
			_ = process.Kill()
		}
	}
}

// passes knows exec, HTTP and TCP probes. Any other fails.
func (c *container) passes(ctx context.Context, probe *corev1.Probe) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	if probe.Exec != nil {
		return c.exec(ctx, probe.Exec.Command) == nil
	}
	if probe.TCPSocket != nil {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp4", c.address(probe.TCPSocket.Port))
		return err == nil && conn.Close() == nil
	}
	get := probe.HTTPGet
	if get == nil {
		return false
	}

	url := fmt.Sprintf("%s://%s%s", strings.ToLower(string(get.Scheme)), c.address(get.Port), get.Path)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	response, err := podTransport().RoundTrip(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusBadRequest
}

func (c *container) exec(ctx context.Context, line []string) error {
	cmd, err := c.command(ctx, line)
	if err != nil {
		return err
	}
	if err := c.pod.network.inside(func() error { return start(cmd, c.logFile()) }); err != nil {
		return err
	}
	return cmd.Wait()
}

// podTransport checks no certificate, like the kubelet's.
func podTransport() *http.Transport {
	return &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
}

func (c *container) address(port intstr.IntOrString) string {
	number := port.IntVal
	for _, named := range c.spec.Ports {
		if named.Name == port.String() {
			number = named.ContainerPort
		}
	}
	return fmt.Sprintf("%s:%d", c.pod.network.address, number)
}
