// Package gobuild compiles the Go programs whose source the tool carries, so that a release needs no ready-made image.
package gobuild

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Program is a command of this module that goes into images.
type Program struct {
	// Name says what it is, in a sentence.
	Name string
	// Command is its folder under cmd/.
	Command string

	recipe func() string
}

// The programs.
var (
	Operator      = newProgram("the operator's controller", "operator")
	CatalogServer = newProgram("the catalog's server", "catalog-server")
	Programs      = []Program{Operator, CatalogServer}
)

// Binary is the program among the files that Compile returns.
const Binary = "program"

var (
	// fewerCollections saves the compiler a quarter of its time. The user's own settings win.
	fewerCollections = []string{"GOGC=off", "GOMEMLIMIT=1GiB"}
	// The symbols stay, because vulnerability scanners need them. Most of a program's memory is its own code, so functions
	// are close-packed, and Kubernetes's generated code is not inlined. The compiler's flags are the Makefile's too.
	buildArgs = []string{
		"build", "-trimpath", "-buildvcs=false", "-mod=readonly", "-o", Binary,
		"-gcflags=all=-dwarf=false", "-gcflags=k8s.io/api/...=-l", "-ldflags", "-w -buildid= -funcalign=8",
	}
	// buildEnv overrides whatever of the user's settings would change the binary. Proxy and cache settings stay.
	buildEnv = []string{"CGO_ENABLED=0", "GOOS=linux", "GOWORK=off", "GOFLAGS=-trimpath", "GOEXPERIMENT=", "GOFIPS140=off", "GOAMD64=v1", "GOARM64=v8.0"}
)

// Available reports whether the program is prebuilt, or there is a toolchain to compile it with.
func (p Program) Available() bool {
	_, err := exec.LookPath("go")
	return err == nil || p.IsPrebuilt(runtime.GOARCH)
}

// GoVersion names the toolchain that Compile would use.
func (p Program) GoVersion(ctx context.Context, arch string) (string, error) {
	if p.IsPrebuilt(arch) {
		return runtime.Version(), nil
	}
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION")
	cmd.Dir = os.TempDir() // away from any go.mod that could choose another toolchain
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("compiling %s needs Go on PATH; install it, or use a released binary of agones-olm: %w", p.Name, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Compile returns a static Binary for Linux, and the folder of its Licenses.
func (p Program) Compile(ctx context.Context, arch string) (files fileset.Set, err error) {
	if p.IsPrebuilt(arch) {
		return p.unpack(arch)
	}

	dir, err := os.MkdirTemp("", "agones-olm-compile-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	module := filepath.Join(dir, "module")
	if err := p.Source().WriteDir(module); err != nil {
		return nil, err
	}

	build := goCommand(ctx, module, arch, append(slices.Clone(buildArgs), "./cmd/"+p.Command)...)
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling %s for linux/%s: %w\n%s", p.Name, arch, err, lastLines(string(out)))
	}
	files, err = Licenses(ctx, module, p.Command, arch)
	if err != nil {
		return nil, err
	}
	files[Binary], err = os.ReadFile(filepath.Join(module, Binary))
	return files, err
}

func goCommand(ctx context.Context, dir, arch string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(fewerCollections, cmd.Environ(), buildEnv, []string{"GOARCH=" + arch})
	return cmd
}

func lastLines(text string) string {
	const shown = 10
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-shown):], "\n")
}
