package check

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

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// maxImageBytes bounds the time spent on what is passed over, such as the opm binary and its cache.
const maxImageBytes = 4 << 30

// unpacker gathers some folders of an image in memory. Nothing of an image reaches the disk.
type unpacker struct {
	limits
	dirs          []string
	kept          fileset.Set
	size, scanned int64
}

func unpack(image v1.Image, within limits, dirs ...string) (fileset.Set, error) {
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	u := unpacker{limits: within, dirs: dirs, kept: fileset.Set{}}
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
	added := fileset.Set{}
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			maps.Copy(u.kept, added)
			// The layer's checksums are verified only at its very end.
			_, err = io.Copy(io.Discard, io.LimitReader(stream, 1<<20))
			return err
		} else if err != nil {
			return err
		}
		if u.scanned += min(header.Size, maxImageBytes) + 512; u.scanned > maxImageBytes {
			return fmt.Errorf("it unpacks to more than the limit of %d GiB", maxImageBytes>>30)
		}
		if err := u.take(header, archive, added); err != nil {
			return err
		}
	}
}

func (u *unpacker) take(header *tar.Header, content io.Reader, added fileset.Set) error {
	name := path.Clean("/" + header.Name)[1:]
	dir, base := path.Split(name)
	if hidden, whiteout := strings.CutPrefix(base, ".wh."); whiteout {
		gone := path.Join(dir, strings.TrimPrefix(hidden, ".wh..opq"))
		maps.DeleteFunc(u.kept, func(name string, _ []byte) bool { return name == gone || under(name, gone) })
		return nil
	}
	switch {
	case header.Typeflag == tar.TypeDir || !slices.ContainsFunc(u.dirs, func(dir string) bool { return under(name, dir) }):
		return nil
	case header.Typeflag == tar.TypeLink:
		added[name] = added[path.Clean("/" + header.Linkname)[1:]]
	case header.Typeflag != tar.TypeReg:
		return fmt.Errorf("%s is not a regular file", name)
	case header.Size > yamldoc.MaxBytes:
		return fmt.Errorf("%s: %w", name, errFileTooLarge)
	case u.size+header.Size > u.bytes:
		return u.tooManyBytes()
	default:
		u.size, added[name] = u.size+header.Size, make([]byte, header.Size)
		if _, err := io.ReadFull(content, added[name]); err != nil {
			return err
		}
	}
	if len(u.kept)+len(added) > u.files {
		return u.tooManyFiles()
	}
	return nil
}

func under(name, dir string) bool { return dir == "" || strings.HasPrefix(name, dir+"/") }
