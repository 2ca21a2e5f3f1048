package publish

import (
	"errors"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// blobs has a verdict for each blob, by reference, because all operators share their largest.
type blobs struct{ verdicts memo.Once[string, Problems] }

func (v *Verifier) checkBlobs(listed catalog.Image, manifest oci.Artifact) (Problems, error) {
	img, isImage := manifest.(v1.Image)
	if !isImage {
		return nil, nil
	}
	contents, err := img.Manifest()
	if err != nil {
		return nil, err
	}

	if _, err := img.RawConfigFile(); err != nil {
		return problemf(Unreadable, "its config %s: %v", contents.Config.Digest, err), nil
	}
	var problems Problems
	for _, described := range contents.Layers {
		// Windows's base layers stay with their maker.
		if !described.MediaType.IsDistributable() {
			continue
		}
		reference := imageref.Pin(listed.Reference, described.Digest.String())
		found, err := v.blobs.verdicts.Do(reference, func() (Problems, error) { return v.checkLayer(img, described.Digest) })
		if err != nil {
			return nil, err
		}
		problems = append(problems, found...)
	}
	return problems, nil
}

func (v *Verifier) checkLayer(img v1.Image, digest v1.Hash) (Problems, error) {
	layer, err := img.LayerByDigest(digest)
	if err != nil {
		return nil, err
	}
	exists, err := partial.Exists(layer)
	switch {
	case err != nil:
		return nil, err
	case !exists:
		return problemf(Missing, "its layer %s is gone", digest), nil
	case !v.Download:
		return nil, nil
	}

	stream, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	// Both stores fail a read at the end of a blob that does not have its digest.
	_, err = io.Copy(io.Discard, stream)
	if err := errors.Join(err, stream.Close()); err != nil {
		return problemf(Changed, "its layer %s cannot be read whole: %v", digest, err), nil
	}
	return nil, nil
}
