package operator

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/controller"
)

// RuntimeVersion is the operator-sdk release whose helm-operator the runtime can replace, and be replaced by.
const RuntimeVersion = "v1.42.0"

// RuntimeRecipe identifies everything but the Go version that decides the runtime's bytes.
func RuntimeRecipe() string { return recipe() }

var recipe = sync.OnceValue(controller.Program.Recipe)

// GoVersion names the toolchain that CompileRuntime would use.
func GoVersion(ctx context.Context) (string, error) {
	return controller.Program.GoVersion(ctx, runtime.GOARCH)
}

// CompileRuntime builds the controller as a static program for Linux, and returns the files of the image that it runs in.
func CompileRuntime(ctx context.Context, arch string) (files fileset.Set, err error) {
	binary, err := controller.Program.Compile(ctx, arch)
	if err != nil {
		return nil, err
	}
	return fileset.Set{
		Binary[1:]:   binary,
		"etc/passwd": fmt.Appendf(nil, "helm:x:%d:0:helm user:%s:/sbin/nologin\n", UID, Home),
	}, nil
}
