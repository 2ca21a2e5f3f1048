package oci

import (
	"archive/tar"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

// FileTree is an image's file system, by absolute path.
type FileTree map[string]*tar.Header

// Files downloads a base, to list what it has.
func (b Base) Files() (files FileTree, err error) {
	img, err := mutate.AppendLayers(empty.Image, b.layers...)
	if err != nil {
		return nil, err
	}
	stream := mutate.Extract(img)
	defer func() { err = errors.Join(err, stream.Close()) }()

	files = FileTree{}
	for entries := tar.NewReader(stream); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		files[path.Clean("/"+header.Name)] = header
	}
}

// Has reports whether there is such a file. It follows links, because /bin is one in many images.
func (f FileTree) Has(name string) bool {
	const mostLinks = 40
	for range mostLinks {
		next, isLinked := f.throughLink(name)
		if !isLinked {
			return f[name] != nil && f[name].Typeflag != tar.TypeDir
		}
		name = next
	}
	return false
}

func (f FileTree) throughLink(name string) (string, bool) {
	for link := name; link != "/" && link != "."; link = path.Dir(link) {
		if header := f[link]; header != nil && header.Typeflag == tar.TypeSymlink {
			rest := strings.TrimPrefix(name, link)
			if path.IsAbs(header.Linkname) {
				return path.Join(header.Linkname, rest), true
			}
			return path.Join(path.Dir(link), header.Linkname, rest), true
		}
	}
	return name, false
}

// HasAnyIn reports whether there is anything but folders at or below a path.
func (f FileTree) HasAnyIn(dir string) bool {
	for name, header := range f {
		if header.Typeflag != tar.TypeDir && strings.HasPrefix(name+"/", dir+"/") {
			return true
		}
	}
	return false
}
