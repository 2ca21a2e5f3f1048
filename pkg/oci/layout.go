package oci

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/opencontainers/go-digest"
	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/memo"
)

// maxIndex has room for a hundred thousand tags.
const maxIndex = 64 << 20

// Layout is an OCI layout in a folder. Unlike the library's own reader, it limits what it holds in memory,
// and checks each blob against its digest.
type Layout struct {
	Dir string
	// Manifests is what index.json listed when the layout was read.
	Manifests []v1.Descriptor

	// writes has each blob checked and written once.
	writes memo.Steps[v1.Hash]
}

// ReadLayout reads a layout's index. A folder that is empty or missing holds no images.
func ReadLayout(dir string) (*Layout, error) {
	l := &Layout{Dir: dir}
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := l.refuseOtherFiles(files); err != nil {
		return nil, err
	}

	data, err := bounded.ReadFile(l.path(specs.ImageIndexFile), maxIndex)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err != nil {
		return nil, err
	}

	listed, err := v1.ParseIndexManifest(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", l.path(specs.ImageIndexFile), err)
	}
	l.Manifests = listed.Manifests
	return l, nil
}

// Artifact opens the image or index with that digest, listed or not. It gives fs.ErrNotExist where there is none.
func (l *Layout) Artifact(digest v1.Hash) (Artifact, error) {
	return load[Artifact](l.openBlob, digest)
}

// Stat gives fs.ErrNotExist where the layout lacks a blob. It does not read it.
func (l *Layout) Stat(digest v1.Hash) error {
	_, err := os.Stat(l.blobPath(digest))
	return err
}

func (l *Layout) path(name string) string { return filepath.Join(l.Dir, name) }

func (l *Layout) blobPath(hash v1.Hash) string {
	return filepath.Join(l.Dir, specs.ImageBlobsDir, hash.Algorithm, hash.Hex)
}

func (l *Layout) openBlob(hash v1.Hash) (io.ReadCloser, error) {
	file, err := layout.Path(l.Dir).Blob(hash)
	if err != nil {
		return nil, err
	}
	return verifying(file, hash), nil
}

// verified fails at the end of a blob whose bytes do not have its digest.
type verified struct {
	io.ReadCloser
	hash     v1.Hash
	verifier digest.Verifier
}

func verifying(blob io.ReadCloser, hash v1.Hash) verified {
	return verified{blob, hash, digest.Digest(hash.String()).Verifier()}
}

func (v verified) Read(p []byte) (int, error) {
	n, err := io.TeeReader(v.ReadCloser, v.verifier).Read(p)
	if errors.Is(err, io.EOF) && !v.verifier.Verified() {
		return n, fmt.Errorf("the blob %s does not have its digest", v.hash)
	}
	return n, err
}
