package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/opencontainers/go-digest"
	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/oci"
)

// partialBlob is the pattern of the files that blobs are written to, until they are whole.
const partialBlob = ".blob-*"

func (l *Layout) blobPath(hash v1.Hash) string {
	return filepath.Join(l.dir, specs.ImageBlobsDir, hash.Algorithm, hash.Hex)
}

func (l *Layout) openBlob(hash v1.Hash) (io.ReadCloser, error) {
	file, err := os.Open(l.blobPath(hash))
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

// writeManifest writes an image's blobs, and then its manifest. An index's children must be there already.
func (l *Layout) writeManifest(ctx context.Context, artifact oci.Artifact) error {
	if img, isImage := artifact.(v1.Image); isImage {
		if err := l.writeBlobsOf(ctx, img); err != nil {
			return err
		}
	}

	hash, err := artifact.Digest()
	if err != nil {
		return err
	}
	return l.writeBlob(hash, inMemory(artifact.RawManifest))
}

func (l *Layout) writeBlobsOf(ctx context.Context, img v1.Image) error {
	layers, err := img.Layers()
	if err != nil {
		return err
	}
	for _, layer := range layers {
		hash, hashErr := layer.Digest()
		mediaType, typeErr := layer.MediaType()
		if err := errors.Join(hashErr, typeErr, ctx.Err()); err != nil {
			return err
		}
		if !mediaType.IsDistributable() {
			continue
		}
		if err := l.writeBlob(hash, layer.Compressed); err != nil {
			return err
		}
	}

	listed, err := img.Manifest()
	if err != nil {
		return err
	}
	return l.writeBlob(listed.Config.Digest, inMemory(img.RawConfigFile))
}

type opener func() (io.ReadCloser, error)

func inMemory(get func() ([]byte, error)) opener {
	return func() (io.ReadCloser, error) {
		data, err := get()
		return io.NopCloser(bytes.NewReader(data)), err
	}
}

// writeBlob does not open a blob that the layout has intact.
func (l *Layout) writeBlob(hash v1.Hash, open opener) error {
	return l.writes.Do(hash, func() error {
		if l.intact(hash) {
			return nil
		}
		blob, err := open()
		if err != nil {
			return err
		}
		defer func() { _ = blob.Close() }() // it is only read
		return l.replaceBlob(hash, verifying(blob, hash))
	})
}

func (l *Layout) intact(hash v1.Hash) bool {
	blob, err := l.openBlob(hash)
	if err != nil {
		return false
	}
	_, err = io.Copy(io.Discard, blob)
	return errors.Join(err, blob.Close()) == nil
}

func (l *Layout) replaceBlob(hash v1.Hash, blob io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(l.blobPath(hash)), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(l.dir, partialBlob)
	if err != nil {
		return err
	}

	_, err = io.Copy(temp, blob)
	if err := errors.Join(err, temp.Chmod(0o644), temp.Close()); err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return os.Rename(temp.Name(), l.blobPath(hash))
}
