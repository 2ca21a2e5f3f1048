//go:build real

package harness

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Nothing is mounted. A volume is a folder in the container's own copy of its image, so containers share none.

// prepareRoot adds what a container runtime provides, and waits for the sources of the volumes to exist.
func (c *container) prepareRoot(ctx context.Context, root string, image v1.Config) error {
	// A Go program finds its own file through this link.
	self := filepath.Join(root, "proc/self/exe")
	err := errors.Join(
		replaceFile(filepath.Join(root, "etc/hosts"), []byte("127.0.0.1 localhost\n")),
		os.MkdirAll(filepath.Dir(self), 0o755),
		os.Symlink(c.commandLine(image)[0], self),
	)
	if err != nil {
		return err
	}

	// File modes stand in for a read-only root, since the container has no capability to override them.
	security := c.spec.SecurityContext
	if security != nil && security.ReadOnlyRootFilesystem != nil && *security.ReadOnlyRootFilesystem {
		if err := setFolderModes(root, 0o555); err != nil {
			return err
		}
	}

	for _, mount := range c.spec.VolumeMounts {
		dir := filepath.Join(root, mount.MountPath)
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755)); err != nil {
			return err
		}
		if err := insist(ctx, func() error { return c.project(ctx, mount.Name, dir) }); err != nil {
			return err
		}
	}
	return nil
}

// refreshVolumes passes changes of Secrets and ConfigMaps on to the running container, faster than a kubelet would.
func (c *container) refreshVolumes(ctx context.Context, root string) {
	for pause(ctx, time.Second) {
		for _, mount := range c.spec.VolumeMounts {
			// A projected volume would get a new token each time.
			if c.pod.volume(mount.Name).Projected == nil {
				_ = c.project(ctx, mount.Name, filepath.Join(root, mount.MountPath)) // on an error the old files stay
			}
		}
	}
}

// project writes a volume's files as the kubelet does: each is a link through ..data, which is swapped in one step.
func (c *container) project(ctx context.Context, volume, dir string) error {
	files, err := c.pod.filesOf(ctx, c.pod.volume(volume))
	current := filepath.Join(dir, "..data")
	if err != nil || maps.Equal(files, readFiles(current)) {
		return err
	}

	next, err := os.MkdirTemp(dir, "..")
	if err != nil {
		return err
	}
	for name, content := range files {
		if err := writeFile(filepath.Join(next, name), []byte(content), 0o444); err != nil {
			return err
		}
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return errors.Join(os.Symlink(filepath.Base(next), current+"_tmp"), os.Rename(current+"_tmp", current))
}

func readFiles(dir string) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(content)
	}
	return files
}

// replaceFile leaves alone the file that was there, which other containers share.
func replaceFile(path string, data []byte) error {
	_ = os.Remove(path)
	return writeFile(path, data, 0o644)
}

func removeRoot(root string) {
	_ = setFolderModes(root, 0o755)
	_ = os.RemoveAll(root)
}

func setFolderModes(root string, mode fs.FileMode) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, mode)
	})
}
