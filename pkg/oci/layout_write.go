package oci

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// partialBlob is the pattern of the files that blobs are written to, until they are whole.
const partialBlob = ".blob-*"

// Prepare marks the folder as a layout, and clears away the blobs that a killed run had half written.
func (l *Layout) Prepare() error {
	files, err := os.ReadDir(l.Dir)
	errs := []error{err}
	for _, file := range files {
		if isHalfWritten(file) {
			errs = append(errs, os.Remove(l.path(file.Name())))
		}
	}
	return errors.Join(append(errs, l.mark())...)
}

func isHalfWritten(file os.DirEntry) bool {
	matches, _ := filepath.Match(partialBlob, file.Name()) // the pattern is well formed
	return matches
}

// WriteIndex replaces index.json in one step. Until then, nothing that has been written is listed.
func (l *Layout) WriteIndex(manifests []v1.Descriptor) error {
	data, err := json.MarshalIndent(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: manifests}, "", "  ")
	if err != nil {
		return err
	}
	return fileset.WriteFile(l.path(specs.ImageIndexFile), data)
}

// Write stores an artifact and all that it consists of. It also replaces blobs that are damaged.
func (l *Layout) Write(ctx context.Context, artifact Artifact) error {
	parts, err := Manifests(artifact)
	if err != nil {
		return err
	}

	for _, part := range parts {
		if err := l.writeManifest(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// WriteReferrers stores the index that ListReferrers has made, whose children the layout has already.
func (l *Layout) WriteReferrers(ctx context.Context, raw []byte) (Artifact, error) {
	referrers := storedIndex{storedManifest{raw: raw, mediaType: types.OCIImageIndex, open: l.openBlob}}
	return referrers, l.writeManifest(ctx, referrers)
}

// writeManifest writes an image's blobs, and then its manifest. An index's children must be there already.
func (l *Layout) writeManifest(ctx context.Context, artifact Artifact) error {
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
		return l.replaceFile(l.blobPath(hash), verifying(blob, hash))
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

func (l *Layout) replaceFile(name string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(l.Dir, partialBlob)
	if err != nil {
		return err
	}

	_, err = io.Copy(temp, content)
	if err := errors.Join(err, temp.Chmod(0o644), temp.Close()); err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return os.Rename(temp.Name(), name)
}
