package oci

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/pkg/bounded"
)

// Blobs opens a blob by its digest.
type Blobs func(v1.Hash) (io.ReadCloser, error)

func (open Blobs) readSmall(digest v1.Hash) ([]byte, error) {
	blob, err := open(digest)
	if err != nil {
		return nil, err
	}
	defer func() { _ = blob.Close() }() // it is only read
	return bounded.Read(blob, bounded.Settings)
}

// Assemble returns the image or index that a manifest describes. The manifest's bytes stay as they are.
func Assemble(raw []byte, open Blobs) (Artifact, error) {
	var parsed struct {
		v1.Manifest
		Manifests []v1.Descriptor `json:"manifests"`
	}
	if err := json.Unmarshal(raw, &parsed); err != nil {
		return nil, fmt.Errorf("its manifest: %w", err)
	}

	m := storedManifest{raw: raw, mediaType: parsed.MediaType, open: open}
	isIndex := parsed.Manifests != nil
	switch {
	case m.mediaType != "":
	case isIndex:
		m.mediaType = types.OCIImageIndex
	default:
		m.mediaType = types.OCIManifestSchema1
	}

	if isIndex {
		return storedIndex{m}, nil
	}
	return partial.CompressedToImage(storedImage{m, parsed.Manifest})
}

type storedManifest struct {
	raw       []byte
	mediaType types.MediaType
	open      Blobs
}

func (m storedManifest) RawManifest() ([]byte, error)        { return m.raw, nil }
func (m storedManifest) MediaType() (types.MediaType, error) { return m.mediaType, nil }

type storedIndex struct{ storedManifest }

func (i storedIndex) Digest() (v1.Hash, error) { return partial.Digest(i) }
func (i storedIndex) Size() (int64, error)     { return partial.Size(i) }

func (i storedIndex) IndexManifest() (*v1.IndexManifest, error) {
	return v1.ParseIndexManifest(bytes.NewReader(i.raw))
}

func (i storedIndex) Image(digest v1.Hash) (v1.Image, error) { return load[v1.Image](i.open, digest) }

func (i storedIndex) ImageIndex(digest v1.Hash) (v1.ImageIndex, error) {
	return load[v1.ImageIndex](i.open, digest)
}

func load[T any](open Blobs, digest v1.Hash) (loaded T, err error) {
	raw, err := open.readSmall(digest)
	if err != nil {
		return loaded, err
	}
	artifact, err := Assemble(raw, open)
	if err != nil {
		return loaded, err
	}

	loaded, fits := artifact.(T)
	if !fits {
		return loaded, fmt.Errorf("%s is not of the media type that its index gives", digest)
	}
	return loaded, nil
}

type storedImage struct {
	storedManifest
	parsed v1.Manifest
}

func (s storedImage) RawConfigFile() ([]byte, error) { return s.open.readSmall(s.parsed.Config.Digest) }

func (s storedImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	for _, described := range append([]v1.Descriptor{s.parsed.Config}, s.parsed.Layers...) {
		if described.Digest == digest {
			return storedLayer{described, s.open}, nil
		}
	}
	return nil, fmt.Errorf("the image has no blob %s", digest)
}

type storedLayer struct {
	described v1.Descriptor
	open      Blobs
}

func (l storedLayer) Digest() (v1.Hash, error)            { return l.described.Digest, nil }
func (l storedLayer) Size() (int64, error)                { return l.described.Size, nil }
func (l storedLayer) MediaType() (types.MediaType, error) { return l.described.MediaType, nil }
func (l storedLayer) Compressed() (io.ReadCloser, error)  { return l.open(l.described.Digest) }

// Exists serves partial.Exists.
func (l storedLayer) Exists() (bool, error) {
	blob, err := l.Compressed()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, blob.Close()
}

// Manifests returns all that an artifact consists of, with an index after its children.
func Manifests(artifact Artifact) ([]Artifact, error) {
	index, isIndex := artifact.(v1.ImageIndex)
	if !isIndex {
		return []Artifact{artifact}, nil
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}

	var all []Artifact
	for _, described := range listed.Manifests {
		child, err := childOf(index, described)
		if err != nil {
			return nil, err
		}
		below, err := Manifests(child)
		if err != nil {
			return nil, err
		}
		all = append(all, below...)
	}
	return append(all, artifact), nil
}

func childOf(index v1.ImageIndex, described v1.Descriptor) (Artifact, error) {
	if described.MediaType.IsIndex() {
		return index.ImageIndex(described.Digest)
	}
	return index.Image(described.Digest)
}
