//go:build real

package harness

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/controlplane"
)

// output runs a command to its end and returns its stdout. The error holds all that it printed.
func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		// Not wrapped: Main takes an ExitError for the tests' own, which have already said what is wrong.
		return stdout.String(), fmt.Errorf("%s: %s\n%s%s", strings.Join(cmd.Args, " "), err.Error(), &stdout, &stderr)
	}
	return stdout.String(), nil
}

// Output runs a command that must succeed, and returns its stdout.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := output(cmd)
	Check(t, err)
	return stdout
}

// start starts a server that logs to a file, and that cannot outlive the tests however they end.
func start(cmd *exec.Cmd, logPath string) error {
	if cmd.Err != nil {
		return fmt.Errorf("%w; test/tools/install provides it", cmd.Err)
	}
	return controlplane.Launch(cmd, logPath)
}

// serve runs a server until the test ends.
func (c *Cluster) serve(t testing.TB, name string, args ...string) {
	t.Helper()
	cmd := c.launch(t, c.Command(name, args...))
	t.Cleanup(func() { Stop(cmd) })
}

func (c *Cluster) launch(t testing.TB, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	// Memory is plentiful and cores are not.
	cmd.Env = append(cmd.Env, "GOGC=300")
	Check(t, start(cmd, filepath.Join(c.logs, filepath.Base(cmd.Args[0])+".log")))
	return cmd
}

// Stop ends a process that a test started, and waits until it is gone.
func Stop(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

func awaitListener(t testing.TB, address string) {
	t.Helper()
	Eventually(t, "a server on "+address, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// appearAs gives a process a user namespace in which our user has the given ID.
func appearAs(process *syscall.SysProcAttr, id int) {
	process.Cloneflags |= syscall.CLONE_NEWUSER
	process.UidMappings = []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Geteuid(), Size: 1}}
	process.GidMappings = []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getegid(), Size: 1}}
}
