package image

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

// Tagged is an artifact with the full reference that it goes by.
type Tagged struct {
	Reference string
	Artifact  Artifact
}

// WriteLayout replaces the OCI layout in dir. Each image is named in it by its last path element and tag.
func WriteLayout(dir string, images []Tagged) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		if _, err := os.Stat(filepath.Join(dir, "oci-layout")); err != nil {
			return fmt.Errorf("%s holds something other than an OCI layout: move it away", dir)
		}
	}
	return fileset.ReplaceDir(dir, func(staged string) error {
		store, err := layout.Write(staged, empty.Index)
		if err != nil {
			return err
		}
		index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
		for _, tagged := range images {
			if err := writeArtifact(store, tagged.Artifact); err != nil {
				return fmt.Errorf("writing %s: %w", tagged.Reference, err)
			}
			described, err := partial.Descriptor(tagged.Artifact)
			if err != nil {
				return err
			}
			index.Manifests = append(index.Manifests, v1.Descriptor{
				MediaType: described.MediaType, Size: described.Size, Digest: described.Digest,
				Annotations: map[string]string{annotationPrefix + "ref.name": path.Base(tagged.Reference), "io.containerd.image.name": tagged.Reference},
			})
		}
		data, err := json.MarshalIndent(index, "", "  ")
		if err != nil {
			return err
		}
		return fileset.WriteFile(filepath.Join(staged, "index.json"), data)
	})
}

func writeArtifact(store layout.Path, artifact Artifact) error {
	if index, isIndex := artifact.(v1.ImageIndex); isIndex {
		return store.WriteIndex(index)
	}
	return store.WriteImage(artifact.(v1.Image))
}
