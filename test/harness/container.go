//go:build real

package harness

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// rootFS is a container's copy of its image.
type rootFS struct {
	dir   string
	image v1.Config
}

// container is a process with its image's files as its root, and its pod's network, settings and volumes.
type container struct {
	pod  *runningPod
	spec corev1.Container
	// root is set before the first start.
	root rootFS

	mu      sync.Mutex
	state   corev1.ContainerStatus
	process *os.Process
}

func newContainer(pod *runningPod, spec corev1.Container) *container {
	waiting := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}}
	return &container{pod: pod, spec: spec, state: corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, State: waiting}}
}

func (c *container) status() corev1.ContainerStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

func (c *container) update(change func(*corev1.ContainerStatus)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.state)
}

func (c *container) awaitStart(ctx context.Context) {
	for c.status().ContainerID == "" && pause(ctx, 20*time.Millisecond) {
	}
}

func restarts(policy corev1.RestartPolicy, exitCode int32) bool {
	if policy == corev1.RestartPolicyOnFailure {
		return exitCode != 0
	}
	return policy == corev1.RestartPolicyAlways
}

// run starts the container, and again for as long as the policy says.
func (c *container) run(life life, policy corev1.RestartPolicy) error {
	reference, _ := c.pod.kubelet.source(c.spec.Image)
	root, image, err := pull(reference)
	if err != nil {
		waiting := &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: err.Error()}
		c.update(func(s *corev1.ContainerStatus) { s.State = corev1.ContainerState{Waiting: waiting} })
		return err
	}
	defer removeRoot(root)
	c.root = rootFS{dir: root, image: image}

	mounted, unmount := context.WithCancel(life.wanted)
	var refreshing sync.WaitGroup
	defer refreshing.Wait()
	defer unmount()
	if err := c.prepareRoot(mounted, root, image); err != nil {
		return err
	}
	refreshing.Go(func() { c.refreshVolumes(mounted, root) })

	for {
		exitCode, err := c.runOnce(life)
		if err != nil || !restarts(policy, exitCode) || !pause(life.wanted, time.Second) {
			return err
		}
	}
}

func (c *container) runOnce(life life) (exitCode int32, err error) {
	cmd, err := c.command(life.allowed, c.commandLine(c.root.image))
	if err != nil {
		return 0, err
	}
	if err := c.pod.network.inside(func() error { return start(cmd, c.logFile()) }); err != nil {
		return 0, err
	}
	c.started(cmd.Process)

	running, exited := context.WithCancel(life.allowed)
	var probing sync.WaitGroup
	probing.Go(func() { c.probeReadiness(running) })
	probing.Go(func() { c.probeLiveness(running, life.wanted, cmd.Process) })
	spare := context.AfterFunc(life.wanted, func() { _ = cmd.Process.Signal(syscall.SIGTERM) })

	_ = cmd.Wait()
	spare()
	exited()
	probing.Wait()

	exitCode = int32(cmd.ProcessState.ExitCode())
	c.update(func(s *corev1.ContainerStatus) {
		s.Ready, s.State = false, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: exitCode}}
	})
	return exitCode, nil
}

func (c *container) started(process *os.Process) {
	c.update(func(s *corev1.ContainerStatus) {
		if s.ContainerID != "" {
			s.RestartCount++
		}
		s.ContainerID = fmt.Sprint("process://", process.Pid)
		s.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
		c.process = process
	})
}

func (c *container) logFile() string {
	// The pods of one application share a log, so that tests can read an operator's across restarts.
	name := cmp.Or(c.pod.Labels[nameLabel], "pod-"+c.pod.Name)
	return filepath.Join(c.pod.kubelet.cluster.logs, name+".log")
}

// commandLine combines the pod's settings with the image's, as a container runtime does.
func (c *container) commandLine(image v1.Config) []string {
	command, args := image.Entrypoint, image.Cmd
	if len(c.spec.Command) > 0 {
		command, args = c.spec.Command, nil
	}
	if len(c.spec.Args) > 0 {
		args = c.spec.Args
	}
	return slices.Concat(command, args)
}

// lookPath finds a program by the image's own PATH.
func (r rootFS) lookPath(name string) string {
	for _, variable := range r.image.Env {
		folders, isPath := strings.CutPrefix(variable, "PATH=")
		if !isPath || filepath.IsAbs(name) {
			continue
		}
		for _, folder := range filepath.SplitList(folders) {
			if _, err := os.Lstat(filepath.Join(r.dir, folder, name)); err == nil {
				return filepath.Join(folder, name)
			}
		}
	}
	return filepath.Join("/", name)
}

// command prepares a process of the container.
func (c *container) command(ctx context.Context, line []string) (*exec.Cmd, error) {
	root, image := c.root.dir, c.root.image
	cmd := exec.CommandContext(ctx, c.root.lookPath(line[0]), line[1:]...)
	cmd.Dir = cmp.Or(c.spec.WorkingDir, image.WorkingDir, "/")

	env, err := environment(c.pod.Pod, c.spec)
	if err != nil {
		return nil, err
	}
	cmd.Env = slices.Concat(image.Env, []string{
		"HOSTNAME=" + c.pod.Name, "KUBERNETES_SERVICE_HOST=" + bridgeAddress, "KUBERNETES_SERVICE_PORT=" + c.pod.kubelet.cluster.port,
	})
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}

	user, err := c.user(image)
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root}
	appearAs(cmd.SysProcAttr, user)
	return cmd, nil
}

func (c *container) user(image v1.Config) (int, error) {
	if security := c.spec.SecurityContext; security != nil && security.RunAsUser != nil {
		return int(*security.RunAsUser), nil
	}
	if security := c.pod.Spec.SecurityContext; security != nil && security.RunAsUser != nil {
		return int(*security.RunAsUser), nil
	}
	user, err := strconv.Atoi(strings.Split(image.User, ":")[0])
	if err != nil || user == 0 {
		return 0, fmt.Errorf("the image's user is %q, which runAsNonRoot refuses", image.User)
	}
	return user, nil
}
