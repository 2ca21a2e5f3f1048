package load

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

const (
	// maxImageBytes bounds the time spent on what is passed over, such as the opm binary and its cache.
	maxImageBytes = 4 << 30
	tarHeaderSize = 512
	// A layer removes NAME from the layers below it with a file .wh.NAME, and all of a folder with .wh..wh..opq.
	whiteoutPrefix = ".wh."
	opaqueMarker   = ".wh..opq"
)

// unpacker gathers some folders of an image in memory. Nothing of an image reaches the disk.
type unpacker struct {
	limits limits
	dirs   []string

	kept                    fileset.Set
	keptBytes, scannedBytes int64
}

func unpack(image v1.Image, limits limits, dirs ...string) (fileset.Set, error) {
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}

	u := unpacker{limits: limits, dirs: dirs, kept: fileset.Set{}}
	for _, layer := range layers {
		if err := u.apply(layer); err != nil {
			return nil, err
		}
	}
	return u.kept, nil
}

func (u *unpacker) apply(layer v1.Layer) error {
	stream, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()

	// A layer's own files are held apart until its end, where its whiteouts cannot reach them.
	added := fileset.Set{}
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}

		u.scannedBytes += min(header.Size, maxImageBytes) + tarHeaderSize
		if u.scannedBytes > maxImageBytes {
			return fmt.Errorf("it unpacks to more than the limit of %d GiB", maxImageBytes>>30)
		}
		if err := u.take(header, archive, added); err != nil {
			return err
		}
	}
	maps.Copy(u.kept, added)

	// The layer's checksums are verified only at its very end.
	_, err = io.Copy(io.Discard, io.LimitReader(stream, 1<<20))
	return err
}

func (u *unpacker) take(header *tar.Header, content io.Reader, added fileset.Set) error {
	name := cleanPath(header.Name)
	dir, base := path.Split(name)
	if hidden, isWhiteout := strings.CutPrefix(base, whiteoutPrefix); isWhiteout {
		u.remove(path.Join(dir, strings.TrimPrefix(hidden, opaqueMarker)))
		return nil
	}

	wanted := slices.ContainsFunc(u.dirs, func(dir string) bool { return isUnder(name, dir) })
	if !wanted || header.Typeflag == tar.TypeDir {
		return nil
	}

	switch header.Typeflag {
	case tar.TypeLink:
		added[name] = added[cleanPath(header.Linkname)]
	case tar.TypeReg:
		data, err := u.read(name, header.Size, content)
		if err != nil {
			return err
		}
		added[name] = data
	default:
		return fmt.Errorf("%s is not a regular file", name)
	}

	if len(u.kept)+len(added) > u.limits.Files {
		return u.limits.TooManyFiles()
	}
	return nil
}

func (u *unpacker) read(name string, size int64, content io.Reader) ([]byte, error) {
	if size > yamldoc.MaxBytes {
		return nil, fmt.Errorf("%s: %w", name, errFileTooLarge)
	}
	u.keptBytes += size
	if u.keptBytes > u.limits.Bytes {
		return nil, u.limits.TooManyBytes()
	}

	data := make([]byte, size)
	_, err := io.ReadFull(content, data)
	return data, err
}

func (u *unpacker) remove(gone string) {
	maps.DeleteFunc(u.kept, func(name string, _ []byte) bool { return name == gone || isUnder(name, gone) })
}

// cleanPath makes a path relative to the image's root, which is the empty path.
func cleanPath(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

func isUnder(name, dir string) bool { return dir == "" || strings.HasPrefix(name, dir+"/") }
