//go:build real

package harness

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	corev1 "k8s.io/api/core/v1"
)

// runContainer runs the pod's first container until the pod is deleted: the image's own files as the root, the pod's
// command, environment and token, and a network of its own.
func (k *kubelet) runContainer(ctx context.Context, pod *corev1.Pod) error {
	root, image, err := pull(pod.Spec.Containers[0].Image)
	if err != nil {
		return err
	}
	if err := breakChart(root); err != nil {
		return err
	}
	if err := k.mount(ctx, pod, root); err != nil {
		return err
	}

	network, err := newPodNetwork(k.cluster.address)
	if err != nil {
		return err
	}
	defer network.close()

	log := filepath.Join(k.cluster.logs, operatorLog)
	for ctx.Err() == nil {
		cmd, err := containerCommand(ctx, pod, image, root)
		if err != nil {
			return err
		}
		if err := network.inside(func() error { return start(cmd, log) }); err != nil {
			return err
		}
		k.supervise(ctx, &Container{Pod: pod, process: cmd, network: network})
	}
	return nil
}

// containerCommand combines the pod's settings with the image's, as a container runtime does.
func containerCommand(ctx context.Context, pod *corev1.Pod, image v1.Config, root string) (*exec.Cmd, error) {
	spec := pod.Spec.Containers[0]
	command, args := image.Entrypoint, image.Cmd
	if len(spec.Command) > 0 {
		command, args = spec.Command, nil
	}
	if len(spec.Args) > 0 {
		args = spec.Args
	}
	cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], args)...)
	cmd.Dir = cmp.Or(spec.WorkingDir, image.WorkingDir, "/")

	env, err := environment(pod)
	if err != nil {
		return nil, err
	}
	cmd.Env = slices.Concat(image.Env, []string{"KUBERNETES_SERVICE_HOST=127.0.0.1", "KUBERNETES_SERVICE_PORT=443"})
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}

	user, err := strconv.Atoi(strings.Split(image.User, ":")[0])
	if err != nil || user == 0 {
		return nil, fmt.Errorf("the image's user is %q, which runAsNonRoot refuses", image.User)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root}
	appearAs(cmd.SysProcAttr, user)
	return cmd, nil
}

// supervise reports the container's readiness until it exits, and then pauses before the restart.
func (k *kubelet) supervise(ctx context.Context, container *Container) {
	exited := make(chan error, 1)
	go func() { exited <- container.process.Wait() }()
	running := func() bool { return len(exited) == 0 }

	for running() && !container.ready() {
		time.Sleep(100 * time.Millisecond)
	}
	if running() {
		k.addReady(container)
		k.report(ctx, container.Pod, corev1.PodRunning)
	}

	<-exited
	k.removeReady(container)
	k.report(ctx, container.Pod, corev1.PodPending)

	select {
	case <-ctx.Done():
	case <-time.After(2 * time.Second):
	}
}

func (k *kubelet) addReady(container *Container) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.containers = append(k.containers, container)
}

func (k *kubelet) removeReady(container *Container) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.containers = slices.DeleteFunc(k.containers, func(c *Container) bool { return c == container })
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
	return c.passes(spec.LivenessProbe) && c.passes(spec.ReadinessProbe)
}

func (c *Container) passes(probe *corev1.Probe) bool {
	if probe == nil || probe.HTTPGet == nil {
		return true
	}

	port := probe.HTTPGet.Port.IntVal
	for _, named := range c.Pod.Spec.Containers[0].Ports {
		if named.Name == probe.HTTPGet.Port.String() {
			port = named.ContainerPort
		}
	}

	client := http.Client{Transport: c.Transport(), Timeout: 5 * time.Second}
	response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d%s", port, probe.HTTPGet.Path))
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}
