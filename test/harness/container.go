//go:build real

package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// runContainer runs the pod's first container until the pod is deleted: the image's own files as the root, the pod's
// command, environment and token, and a network of its own.
func (k *kubelet) runContainer(ctx context.Context, pod *corev1.Pod) error {
	spec := pod.Spec.Containers[0]
	root, image, err := pull(spec.Image)
	if err != nil {
		return err
	}
	if err := errors.Join(breakChart(root), k.mount(ctx, pod, root)); err != nil {
		return err
	}
	env, err := environment(pod)
	if err != nil {
		return err
	}
	user, err := strconv.Atoi(strings.Split(image.User, ":")[0])
	if err != nil || user == 0 {
		return fmt.Errorf("the image's user is %q, which runAsNonRoot refuses", image.User)
	}
	network, err := newPodNetwork(k.cluster.address)
	if err != nil {
		return err
	}
	defer network.close()

	command, args := image.Entrypoint, image.Cmd
	if len(spec.Command) > 0 {
		command, args = spec.Command, nil
	}
	if len(spec.Args) > 0 {
		args = spec.Args
	}
	for ctx.Err() == nil {
		cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], args)...)
		cmd.Dir = cmp.Or(spec.WorkingDir, image.WorkingDir, "/")
		cmd.Env = slices.Concat(image.Env, []string{"KUBERNETES_SERVICE_HOST=127.0.0.1", "KUBERNETES_SERVICE_PORT=443"})
		for name, value := range env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root}
		appearAs(cmd.SysProcAttr, user)
		if err := network.inside(func() error { return start(cmd, filepath.Join(k.cluster.logs, operatorLog)) }); err != nil {
			return err
		}
		k.supervise(ctx, &Container{Pod: pod, process: cmd, network: network})
	}
	return nil
}

// supervise reports the container's readiness until it exits.
func (k *kubelet) supervise(ctx context.Context, container *Container) {
	exited := make(chan error, 1)
	go func() { exited <- container.process.Wait() }()
	for !container.ready() && len(exited) == 0 {
		time.Sleep(100 * time.Millisecond)
	}
	if len(exited) == 0 {
		k.mu.Lock()
		k.containers = append(k.containers, container)
		k.mu.Unlock()
		k.report(ctx, container.Pod, corev1.PodRunning)
	}
	<-exited
	k.mu.Lock()
	k.containers = slices.DeleteFunc(k.containers, func(c *Container) bool { return c == container })
	k.mu.Unlock()
	k.report(ctx, container.Pod, corev1.PodPending)
	select {
	case <-ctx.Done():
	case <-time.After(2 * time.Second):
	}
}

// Container is a process that the kubelet's stand-in really runs.
type Container struct {
	Pod     *corev1.Pod
	process *exec.Cmd
	network *podNetwork
}

// Transport reaches the container's ports on 127.0.0.1.
func (c *Container) Transport() *http.Transport {
	return &http.Transport{DialContext: c.network.dial, DisableKeepAlives: true}
}

func (c *Container) ready() bool {
	spec := c.Pod.Spec.Containers[0]
	for _, probe := range []*corev1.Probe{spec.LivenessProbe, spec.ReadinessProbe} {
		if probe == nil || probe.HTTPGet == nil {
			continue
		}
		port := probe.HTTPGet.Port.IntVal
		for _, named := range spec.Ports {
			if named.Name == probe.HTTPGet.Port.String() {
				port = named.ContainerPort
			}
		}
		client := http.Client{Transport: c.Transport(), Timeout: 5 * time.Second}
		response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d%s", port, probe.HTTPGet.Path))
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			return false
		}
	}
	return true
}
