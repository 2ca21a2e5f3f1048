//go:build real

package harness

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/agones-operator/agones-olm/pkg/controlplane"
)

// Each layer is unpacked once and then linked, because all operator images share the large one.
var layers memo[string]

// pull lays out an image's files in a new folder. They are shared: replace one, never write to it.
func pull(reference string) (root string, config v1.Config, err error) {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return "", config, err
	}
	image, err := remote.Image(ref, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	if err != nil {
		return "", config, fmt.Errorf("pulling %s: %w", reference, err)
	}
	file, err := image.ConfigFile()
	if err != nil {
		return "", config, err
	}

	root, err = scratch("image")
	if err != nil {
		return "", config, err
	}
	for _, id := range file.RootFS.DiffIDs {
		if err := addLayer(image, id, root); err != nil {
			return "", config, fmt.Errorf("unpacking %s: %w", reference, err)
		}
	}
	return root, file.Config, nil
}

func addLayer(image v1.Image, id v1.Hash, root string) error {
	dir, err := layers.get(id.String(), func() (string, error) { return unpackLayer(image, id) })
	if err != nil {
		return err
	}
	return linkTree(dir, root)
}

func unpackLayer(image v1.Image, id v1.Hash) (string, error) {
	layer, err := image.LayerByDiffID(id)
	if err != nil {
		return "", err
	}
	content, err := layer.Uncompressed()
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()

	dir, err := scratch("layer")
	if err != nil {
		return "", err
	}
	return dir, untar(content, dir)
}

func untar(content io.Reader, dir string) error {
	archive := tar.NewReader(content)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}

		path := filepath.Join(dir, filepath.Clean("/"+header.Name))
		if err := writeEntry(path, header, archive); err != nil {
			return err
		}
	}
}

func writeEntry(path string, header *tar.Header, content io.Reader) error {
	switch header.Typeflag {
	case tar.TypeDir:
		return os.MkdirAll(path, 0o755)
	case tar.TypeReg:
		// In pieces, as containerd does. Linux maps more of a program that was written at once, and counts it as resident.
		return copyFile(path, content, header.FileInfo().Mode())
	case tar.TypeSymlink:
		return os.Symlink(header.Linkname, path)
	default:
		return fmt.Errorf("%s is no file, folder or symbolic link", header.Name)
	}
}

func writeFile(path string, data []byte, mode fs.FileMode) error {
	return copyFile(path, bytes.NewReader(data), mode)
}

func copyFile(path string, content io.Reader, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return controlplane.WriteProgram(path, content, mode)
}

func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(to, path), 0o755)
		}
		_ = os.Remove(filepath.Join(to, path))
		return os.Link(filepath.Join(from, path), filepath.Join(to, path))
	})
}
