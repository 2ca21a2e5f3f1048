package sign

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// The tags beside an image end in these.
const (
	signatureSuffix   = ".sig"
	attestationSuffix = ".att"
)

// maxClaim leaves room for the SBOM of a whole distribution, which another signer may have attached.
const maxClaim = 64 << 20

// blob is one claim, as a layer.
type blob struct {
	v1.Descriptor
	data []byte
}

func newBlob(mediaType types.MediaType, data []byte, annotations map[string]string) blob {
	sum := sha256.Sum256(data)
	digest := v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(sum[:])}
	return blob{v1.Descriptor{MediaType: mediaType, Size: int64(len(data)), Digest: digest, Annotations: annotations}, data}
}

// artifactOf completes a manifest. Its config is OCI's empty one, which a repository needs to be sent only once.
func artifactOf(manifest v1.Manifest, layers []blob) (v1.Image, error) {
	config := newBlob(emptyType, []byte("{}"), nil)
	contents := map[v1.Hash][]byte{config.Digest: config.data}

	manifest.SchemaVersion = 2
	manifest.MediaType = types.OCIManifestSchema1
	manifest.Config = config.Descriptor
	for _, layer := range layers {
		manifest.Layers = append(manifest.Layers, layer.Descriptor)
		contents[layer.Digest] = layer.data
	}
	raw, err := json.Marshal(manifest)
	if err != nil {
		return nil, err
	}

	artifact, err := oci.Assemble(raw, func(digest v1.Hash) (io.ReadCloser, error) {
		data, found := contents[digest]
		if !found {
			return nil, fs.ErrNotExist
		}
		return io.NopCloser(bytes.NewReader(data)), nil
	})
	if err != nil {
		return nil, err
	}
	return oci.First(artifact)
}

func writeTag(ctx context.Context, to registry.Store, tag string, layers []blob) error {
	artifact, err := artifactOf(v1.Manifest{ArtifactType: string(layers[0].MediaType)}, layers)
	if err != nil {
		return err
	}
	return to.Move(ctx, tag, artifact)
}

// readLayers returns the claims at a reference, whoever made them. There are none where it does not exist.
func readLayers(ctx context.Context, from registry.Store, reference string) ([]blob, error) {
	var layers []blob
	err := from.Read(ctx, reference, func(artifact oci.Artifact) error {
		img, isImage := artifact.(v1.Image)
		if !isImage {
			return nil
		}
		manifest, err := img.Manifest()
		if err != nil {
			return err
		}

		for _, described := range manifest.Layers {
			data, err := readLayer(img, described.Digest)
			if err != nil {
				return err
			}
			if data != nil {
				layers = append(layers, blob{described, data})
			}
		}
		return nil
	})
	if errors.Is(err, registry.ErrNotFound) {
		return nil, nil
	}
	return layers, err
}

// readLayer returns nil for a blob that is gone, so that its claim counts as one to make again.
func readLayer(img v1.Image, digest v1.Hash) ([]byte, error) {
	layer, err := img.LayerByDigest(digest)
	if err != nil {
		return nil, err
	}
	stream, err := layer.Compressed()
	if err != nil {
		if exists, lookupErr := partial.Exists(layer); lookupErr == nil && !exists {
			return nil, nil
		}
		return nil, err
	}

	defer func() { _ = stream.Close() }() // it is only read
	return bounded.Read(stream, maxClaim)
}
