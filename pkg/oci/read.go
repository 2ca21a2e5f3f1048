package oci

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// maxOwnLayer is far above the largest layer that a Packer adds.
const maxOwnLayer = 512 << 20

// ErrForeign says that an image is not laid out as a Packer's are.
var ErrForeign = errors.New("this tool did not make it")

// First returns the artifact itself if it is an image, or else its first image.
func First(artifact Artifact) (v1.Image, error) {
	switch a := artifact.(type) {
	case v1.Image:
		return a, nil
	case v1.ImageIndex:
		manifest, err := a.IndexManifest()
		if err != nil {
			return nil, err
		}
		for _, child := range manifest.Manifests {
			if child.MediaType.IsImage() {
				return a.Image(child.Digest)
			}
		}
	}
	return nil, fmt.Errorf("it holds no image, so %w", ErrForeign)
}

// OwnFiles returns the files that a Packer added to an image: its top layer. The base is not downloaded.
func OwnFiles(artifact Artifact) (files fileset.Set, err error) {
	img, err := First(artifact)
	if err != nil {
		return nil, err
	}
	layers, err := img.Layers()
	if err != nil {
		return nil, err
	}
	if len(layers) == 0 {
		return nil, fmt.Errorf("the image has no layer, so %w", ErrForeign)
	}
	top := layers[len(layers)-1]
	if mediaType, err := top.MediaType(); err == nil && !mediaType.IsLayer() {
		return nil, fmt.Errorf("it is an artifact of type %.100q, so %w", mediaType, ErrForeign)
	}
	stream, err := top.Uncompressed()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, stream.Close()) }()

	limited := &io.LimitedReader{R: stream, N: maxOwnLayer}
	files, entries := fileset.Set{}, tar.NewReader(limited)
	for {
		header, err := entries.Next()
		if err == nil && header.Typeflag == tar.TypeReg {
			files[strings.TrimPrefix(path.Clean("/"+header.Name), "/")], err = io.ReadAll(entries)
		}
		switch {
		case limited.N == 0:
			return nil, fmt.Errorf("its top layer is larger than the limit of %d MiB", maxOwnLayer>>20)
		case errors.Is(err, io.EOF):
			// The digest is checked only at the very end of the stream.
			_, err = io.Copy(io.Discard, limited)
			return files, err
		case errors.Is(err, tar.ErrHeader):
			return nil, fmt.Errorf("its top layer is no tar archive, so %w", ErrForeign)
		case err != nil:
			return nil, err
		}
	}
}
