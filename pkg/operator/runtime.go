package operator

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

// RuntimeVersion is the operator-sdk release whose helm-operator runs the chart.
const RuntimeVersion = "v1.42.0"

const sdkModule = "github.com/operator-framework/operator-sdk"

// The runtime's module files have other names here, because go:embed cannot reach into another module.
var (
	//go:embed runtime/go.mod.txt
	runtimeMod []byte
	//go:embed runtime/go.sum.txt
	runtimeSum []byte
)

var (
	buildArgs = []string{
		"build", "-trimpath", "-buildvcs=false", "-mod=readonly", "-o", "helm-operator",
		"-ldflags", "-s -w -buildid= -X " + sdkModule + "/internal/version.Version=" + RuntimeVersion +
			" -X " + sdkModule + "/internal/version.GitVersion=" + RuntimeVersion,
		sdkModule + "/cmd/helm-operator",
	}
	// buildEnv overrides whatever of the user's settings would change the binary. Proxy and cache settings stay.
	buildEnv = []string{"CGO_ENABLED=0", "GOOS=linux", "GOWORK=off", "GOFLAGS=-trimpath", "GOEXPERIMENT=", "GOFIPS140=off", "GOAMD64=v1", "GOARM64=v8.0"}
)

// RuntimeRecipe identifies everything but the Go version that decides the runtime's bytes.
func RuntimeRecipe() string {
	return fileset.Set{"mod": runtimeMod, "sum": runtimeSum, "how": fmt.Append(nil, buildArgs, buildEnv)}.Digest()
}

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

// CompileRuntime builds a static helm-operator for Linux, and returns the files of the image that it runs in.
func CompileRuntime(ctx context.Context, arch string) (files fileset.Set, err error) {
	dir, err := os.MkdirTemp("", "agones-olm-runtime-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	module := filepath.Join(dir, "module")
	if err := (fileset.Set{"go.mod": runtimeMod, "go.sum": runtimeSum}).WriteDir(module); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "go", buildArgs...)
	cmd.Dir = module
	cmd.Env = append(cmd.Environ(), buildEnv...)
	cmd.Env = append(cmd.Env, "GOARCH="+arch)
	if out, err := cmd.CombinedOutput(); err != nil {
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		return nil, fmt.Errorf("compiling helm-operator for linux/%s: %w\n%s", arch, err, strings.Join(lines[max(0, len(lines)-10):], "\n"))
	}
	binary, err := os.ReadFile(filepath.Join(module, "helm-operator"))
	return fileset.Set{
		Binary[1:]:   binary,
		"etc/passwd": fmt.Appendf(nil, "helm:x:%d:0:helm user:%s:/sbin/nologin\n", UID, Home),
	}, err
}
