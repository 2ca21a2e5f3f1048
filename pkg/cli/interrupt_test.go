package cli_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/pkg/cli"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// The program runs in a process of its own, since a template that never ends takes a processor until its process does.
const childArguments = "AGONES_OLM_TEST_ARGUMENTS"

func TestInterruptEndsARunWhoseTemplateLoops(t *testing.T) {
	if line := os.Getenv(childArguments); line != "" {
		runUntilInsideATemplate(t, strings.Split(line, "\n"))
	}

	const loop = `{{ range until 100000 }}{{ $_ := derivePassword 1 "long" "slow" "on" "purpose" }}{{ end }}`
	dir := t.TempDir()
	repo := fixture.Repository(t, fixture.Sample(t, "1.2.0").With("templates/loop.yaml", loop))
	execute(t, "-C", dir, "--config", "sample", "vendor", "--repo", repo).expect(t, 0, "1 vendored", "")
	fixture.Must(t, os.MkdirAll(dir+"/catalog/sample-operator", 0o755))

	for _, command := range []string{"generate", "build", "validate", "diff 1.2.0 1.2.0", "export bundle-yaml", "export kustomize-schema"} {
		t.Run(command, func(t *testing.T) {
			// This limit only keeps a failing test from running for ever.
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()

			args := append([]string{"-C", dir, "--config", "sample"}, strings.Fields(command)...)
			child := exec.CommandContext(ctx, os.Args[0], "-test.run=^TestInterruptEndsARunWhoseTemplateLoops$")
			child.Env = append(os.Environ(), childArguments+"="+strings.Join(args, "\n"))
			output, _ := child.CombinedOutput()

			if status := child.ProcessState.ExitCode(); status != 1 || !strings.Contains(string(output), "canceled") {
				t.Errorf("status %d: %s", status, output)
			}
		})
	}
}

// runUntilInsideATemplate cancels the program, as Ctrl-C does, once it is inside a template.
func runUntilInsideATemplate(t *testing.T, args []string) {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		stacks := make([]byte, 1<<20)
		for !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("text/template.(*state).walkRange")) {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
	}()
	os.Exit(cli.Run(ctx, args, os.Stdin, os.Stdout, os.Stderr))
}
