package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const (
	etcd      = "etcd"
	apiServer = "kube-apiserver"
)

// Programs are the paths of the two that a Server runs.
type Programs struct{ Etcd, APIServer string }

// ProgramsIn looks in a folder or, if that is empty, on PATH.
func ProgramsIn(dir string) (Programs, error) {
	find := func(name string) (string, error) {
		if dir == "" {
			return exec.LookPath(name)
		}
		// They start in another working folder.
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		return exec.LookPath(path)
	}
	etcdPath, etcdErr := find(etcd)
	serverPath, serverErr := find(apiServer)
	return Programs{Etcd: etcdPath, APIServer: serverPath}, errors.Join(etcdErr, serverErr)
}

// Finder knows where Programs may come from.
type Finder struct {
	// Assets is the value of KUBEBUILDER_ASSETS.
	Assets string
	// Index is the URL of the list of downloads, and CacheDir keeps them.
	Index, CacheDir string
	Transport       http.RoundTripper
	Progress        stage.Progress
}

// Find takes the programs in Assets, or else those on PATH, whatever their version. Failing that, it downloads a
// minor of Kubernetes once.
func (f Finder) Find(ctx context.Context, kubernetes version.Line) (Programs, error) {
	found, err := ProgramsIn(f.Assets)
	if err == nil {
		return found, nil
	}
	if f.Assets != "" {
		return Programs{}, fmt.Errorf("KUBEBUILDER_ASSETS must name a folder with %s and %s: %w", etcd, apiServer, err)
	}

	dir := filepath.Join(f.CacheDir, "envtest", fmt.Sprintf("%s-%s", kubernetes, runtime.GOARCH))
	if found, err := ProgramsIn(dir); err == nil {
		return found, nil
	}
	if err := f.download(ctx, kubernetes, dir); err != nil {
		return Programs{}, fmt.Errorf("downloading Kubernetes %s: %w\nTo do without, put %s and %s on PATH, or name their folder in KUBEBUILDER_ASSETS",
			kubernetes, err, etcd, apiServer)
	}
	return ProgramsIn(dir)
}
