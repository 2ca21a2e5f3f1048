//go:build real

package harness

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// PushProgram publishes an image that has a static program as its only file, under each of the references.
func PushProgram(program, path string, entrypoint []string, references ...string) error {
	layer, err := programLayer(program, path)
	if err != nil {
		return err
	}
	config := &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: entrypoint, User: "1001"},
	}
	image, err := mutate.ConfigFile(empty.Image, config)
	if err != nil {
		return err
	}
	image, err = mutate.AppendLayers(image, layer)
	if err != nil {
		return err
	}

	for _, reference := range references {
		if err := crane.Push(image, reference); err != nil {
			return err
		}
	}
	return nil
}

func programLayer(program, path string) (v1.Layer, error) {
	content, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}

	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := writer.WriteHeader(&tar.Header{Name: path, Mode: 0o755, Size: int64(len(content))}); err != nil {
		return nil, err
	}
	if _, err := writer.Write(content); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}

	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}

var programs memo[string]

// Build compiles a package of the checkout as a static program. What it needs must be in the module cache.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	program, err := programs.get(pkg, func() (string, error) {
		dir, err := scratch("program")
		if err != nil {
			return "", err
		}

		program := filepath.Join(dir, filepath.Base(pkg))
		build := exec.Command("go", "build", "-C", Checkout(), "-trimpath", "-buildvcs=false", "-o", program, pkg)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		_, err = output(build)
		return program, err
	})
	Check(t, err)
	return program
}
