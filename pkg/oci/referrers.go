package oci

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Describe returns the descriptor by which another manifest names an artifact.
func Describe(artifact Artifact) (v1.Descriptor, error) {
	digest, digestErr := artifact.Digest()
	size, sizeErr := artifact.Size()
	mediaType, typeErr := artifact.MediaType()
	return v1.Descriptor{MediaType: mediaType, Size: size, Digest: digest}, errors.Join(digestErr, sizeErr, typeErr)
}

// ListReferrers returns the index that stands in for the referrers API, with more artifacts than it listed before.
func ListReferrers(listed []v1.Descriptor, more []v1.Image) ([]byte, error) {
	all := slices.Clone(listed)
	for _, artifact := range more {
		described, err := Describe(artifact)
		if err != nil {
			return nil, err
		}
		manifest, err := artifact.Manifest()
		if err != nil {
			return nil, err
		}
		described.ArtifactType = cmp.Or(manifest.ArtifactType, string(manifest.Config.MediaType))
		described.Annotations = manifest.Annotations
		all = append(all, described)
	}

	slices.SortFunc(all, func(a, b v1.Descriptor) int { return cmp.Compare(a.Digest.Hex, b.Digest.Hex) })
	all = slices.CompactFunc(all, func(a, b v1.Descriptor) bool { return a.Digest == b.Digest })
	return json.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: all})
}
