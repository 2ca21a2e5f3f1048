package oci

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// blob is a compressed layer on disk. It is compressed and hashed once, and costs no memory while it waits to be pushed.
type blob struct {
	dir          string
	Compression  v1.Hash `json:"digest"`
	Uncompressed v1.Hash `json:"diffID"`
	Bytes        int64   `json:"size"`
}

func (b blob) path() string                        { return filepath.Join(b.dir, b.Compression.Hex+".tar.gz") }
func (b blob) Digest() (v1.Hash, error)            { return b.Compression, nil }
func (b blob) DiffID() (v1.Hash, error)            { return b.Uncompressed, nil }
func (b blob) Size() (int64, error)                { return b.Bytes, nil }
func (b blob) MediaType() (types.MediaType, error) { return types.OCILayer, nil }
func (b blob) Compressed() (io.ReadCloser, error)  { return os.Open(b.path()) }

func (b blob) layer() (v1.Layer, error) { return partial.CompressedToLayer(b) }

// content is what a layer holds.
type content struct {
	files fileset.Set
	// dirs are empty folders, and links maps each symbolic link to its target.
	dirs  []string
	links map[string]string
}

// A compressor's tables are larger than most layers.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// newBlob packs a layer into dir. The bytes depend on nothing but the names and contents.
func newBlob(dir string, c content) (blob, error) {
	var packed bytes.Buffer
	zip := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zip)
	zip.Reset(&packed)

	plain := sha256.New()
	if err := errors.Join(writeTar(io.MultiWriter(zip, plain), c), zip.Close()); err != nil {
		return blob{}, err
	}
	sum := sha256.Sum256(packed.Bytes())
	b := blob{dir: dir, Compression: sha256Hash(sum[:]), Uncompressed: sha256Hash(plain.Sum(nil)), Bytes: int64(packed.Len())}
	return b, fileset.WriteFile(b.path(), packed.Bytes())
}

func sha256Hash(sum []byte) v1.Hash {
	return v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(sum)}
}

func writeTar(w io.Writer, c content) error {
	headers := map[string]*tar.Header{}
	addDirs := func(dir string) {
		for ; dir != "."; dir = path.Dir(dir) {
			headers[dir] = &tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755}
		}
	}
	for name, data := range c.files {
		headers[name] = &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(data))}
		addDirs(path.Dir(name))
	}
	for name, target := range c.links {
		headers[name] = &tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777}
		addDirs(path.Dir(name))
	}
	for _, dir := range c.dirs {
		addDirs(dir)
	}
	archive := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		header := headers[name]
		header.ModTime = time.Unix(0, 0)
		switch "/" + name {
		case operator.Binary, catalogServerBinary, toolBinary:
			header.Mode = 0o755
		case "/tmp":
			header.Mode = 0o1777
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(c.files[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}
