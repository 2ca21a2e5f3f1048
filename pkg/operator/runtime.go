package operator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/internal/controller"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

// RuntimeVersion is the operator-sdk release whose helm-operator the runtime can replace, and be replaced by.
const RuntimeVersion = "v1.42.0"

var (
	// The symbols stay, because vulnerability scanners need them.
	buildArgs = []string{
		"build", "-trimpath", "-buildvcs=false", "-mod=readonly", "-ldflags", "-w -buildid=", "-o", "runtime", controller.Main,
	}
	// buildEnv overrides whatever of the user's settings would change the binary. Proxy and cache settings stay.
	buildEnv = []string{"CGO_ENABLED=0", "GOOS=linux", "GOWORK=off", "GOFLAGS=-trimpath", "GOEXPERIMENT=", "GOFIPS140=off", "GOAMD64=v1", "GOARM64=v8.0"}
)

// RuntimeRecipe identifies everything but the Go version that decides the runtime's bytes.
func RuntimeRecipe() string { return recipe() }

var recipe = sync.OnceValue(func() string {
	return fileset.Set{"source": []byte(controller.Source().Digest()), "how": fmt.Append(nil, buildArgs, buildEnv)}.Digest()
})

// GoVersion names the toolchain that CompileRuntime would use.
func GoVersion(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION")
	cmd.Dir = os.TempDir() // away from any go.mod that could choose another toolchain
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("compiling the operator's runtime needs Go on PATH; install it, or set operator.baseImage in the config: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// CompileRuntime builds the controller as a static program for Linux, and returns the files of the image that it runs in.
func CompileRuntime(ctx context.Context, arch string) (files fileset.Set, err error) {
	dir, err := os.MkdirTemp("", "agones-olm-runtime-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	module := filepath.Join(dir, "module")
	if err := controller.Source().WriteDir(module); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "go", buildArgs...)
	cmd.Dir = module
	cmd.Env = append(cmd.Environ(), buildEnv...)
	cmd.Env = append(cmd.Env, "GOARCH="+arch)
	if out, err := cmd.CombinedOutput(); err != nil {
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		return nil, fmt.Errorf("compiling the operator's runtime for linux/%s: %w\n%s", arch, err, strings.Join(lines[max(0, len(lines)-10):], "\n"))
	}
	binary, err := os.ReadFile(filepath.Join(module, "runtime"))
	return fileset.Set{
		Binary[1:]:   binary,
		"etc/passwd": fmt.Appendf(nil, "helm:x:%d:0:helm user:%s:/sbin/nologin\n", UID, Home),
	}, err
}
