//go:build real

// Package harness runs agones-olm and what it builds against real parts: a registry, a control plane and OLM.
// Only the kubelet is a fake. docs/testing.md says what that leaves out.
package harness

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/agones-operator/agones-olm/test/data"
)

const cacheVar = "AGONES_OLM_CACHE"

// A Preparation does what needs the network, and leaves its results in the folder that Scratch later names.
type Preparation func(scratch string) error

// Main is the TestMain of every package that uses the harness.
//
// OLM and opm listen on every interface, so the tests run again in a network namespace that leads nowhere else.
// What needs the Go module proxy is done first.
func Main(m *testing.M, preparations ...Preparation) {
	flag.Parse()
	if os.Getenv(scratchVar) == "" {
		exitOnError(rerunIsolated(preparations))
		os.Exit(0)
	}

	exitOnError(setUpNetwork())
	os.Exit(m.Run())
}

func exitOnError(err error) {
	if err == nil {
		return
	}

	// Tests that failed have said why.
	if _, testsFailed := errors.AsType[*exec.ExitError](err); !testsFailed {
		fmt.Fprintln(os.Stderr, "harness:", err)
	}
	os.Exit(1)
}

func rerunIsolated(preparations []Preparation) error {
	if _, err := os.Stat(Shared(data.ChartIndex)); err != nil {
		return fmt.Errorf(`the real charts are missing; run "make testdata": %w`, err)
	}

	dir, err := os.MkdirTemp("", "agones-olm-test-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	binary, err := buildTool(dir)
	if err != nil {
		return err
	}
	for _, prepare := range preparations {
		if err := prepare(dir); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	caches, err := os.UserCacheDir()
	if err != nil {
		return err
	}

	tests := exec.Command(self, os.Args[1:]...)
	tests.Env = append(os.Environ(), scratchVar+"="+dir, binaryVar+"="+binary)
	// The usual places of the data and the compiled programs depend on HOME, which a test may change.
	tests.Env = append(tests.Env, data.Variable+"="+Shared(), cacheVar+"="+cmp.Or(os.Getenv(cacheVar), filepath.Join(caches, "agones-olm")))
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		appearAs(tests.SysProcAttr, 0)
	}

	if err := tests.Start(); err != nil {
		return fmt.Errorf("making a network namespace, which needs root or unprivileged user namespaces: %w", err)
	}
	return tests.Wait()
}

// buildTool returns the path of the agones-olm under test, ready to release without a network.
func buildTool(dir string) (string, error) {
	binary := os.Getenv(binaryVar)
	if binary == "" {
		binary = filepath.Join(dir, "agones-olm")
		if _, err := output(exec.Command("go", "build", "-C", Checkout(), "-o", binary, "./cmd/agones-olm")); err != nil {
			return "", err
		}
	}

	return binary, compileOperator(binary, dir)
}

// compileOperator has a tool compile and cache the operator's program, for which it may need the module proxy.
func compileOperator(binary, dir string) error {
	project, err := os.MkdirTemp(dir, "warm-")
	if err != nil {
		return err
	}
	_, err = output(exec.Command(binary, "-C", project, "release",
		"--repo", Shared("agones-charts"), "--versions", "1.11.0", "--platform", "linux/"+runtime.GOARCH))
	return err
}
