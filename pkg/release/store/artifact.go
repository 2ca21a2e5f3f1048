package store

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
	"github.com/agones-operator/agones-olm/pkg/oci"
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
func Assemble(raw []byte, open Blobs) (oci.Artifact, error) {
	var parsed struct {
		v1.Manifest
		Manifests []v1.Descriptor `json:"manifests"`
	}
	if err := json.Unmarshal(raw, &parsed); err != nil {
		return nil, fmt.Errorf("its manifest: %w", err)
	}

	m := manifest{raw: raw, mediaType: parsed.MediaType, open: open}
	isIndex := parsed.Manifests != nil
	switch {
	case m.mediaType != "":
	case isIndex:
		m.mediaType = types.OCIImageIndex
	default:
		m.mediaType = types.OCIManifestSchema1
	}

	if isIndex {
		return index{m}, nil
	}
	return partial.CompressedToImage(single{m, parsed.Manifest})
}

type manifest struct {
	raw       []byte
	mediaType types.MediaType
	open      Blobs
}

func (m manifest) RawManifest() ([]byte, error)        { return m.raw, nil }
func (m manifest) MediaType() (types.MediaType, error) { return m.mediaType, nil }

type index struct{ manifest }

func (i index) Digest() (v1.Hash, error) { return partial.Digest(i) }
func (i index) Size() (int64, error)     { return partial.Size(i) }

func (i index) IndexManifest() (*v1.IndexManifest, error) {
	return v1.ParseIndexManifest(bytes.NewReader(i.raw))
}

func (i index) Image(digest v1.Hash) (v1.Image, error) { return load[v1.Image](i.open, digest) }

func (i index) ImageIndex(digest v1.Hash) (v1.ImageIndex, error) {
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

type single struct {
	manifest
	parsed v1.Manifest
}

func (s single) RawConfigFile() ([]byte, error) { return s.open.readSmall(s.parsed.Config.Digest) }

func (s single) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	for _, described := range append([]v1.Descriptor{s.parsed.Config}, s.parsed.Layers...) {
		if described.Digest == digest {
			return layer{described, s.open}, nil
		}
	}
	return nil, fmt.Errorf("the image has no blob %s", digest)
}

type layer struct {
	described v1.Descriptor
	open      Blobs
}

func (l layer) Digest() (v1.Hash, error)            { return l.described.Digest, nil }
func (l layer) Size() (int64, error)                { return l.described.Size, nil }
func (l layer) MediaType() (types.MediaType, error) { return l.described.MediaType, nil }
func (l layer) Compressed() (io.ReadCloser, error)  { return l.open(l.described.Digest) }

// Exists serves partial.Exists.
func (l layer) Exists() (bool, error) {
	blob, err := l.Compressed()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, blob.Close()
}
