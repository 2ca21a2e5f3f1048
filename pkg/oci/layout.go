package oci

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// fullNameAnnotation is how containerd names an image in a layout. Tools such as skopeo do not write it.
const fullNameAnnotation = "io.containerd.image.name"

// Tagged is an artifact with the full reference that it goes by.
type Tagged struct {
	Reference string
	Artifact  Artifact
}

// WriteLayout replaces the OCI layout in dir. Each image is named in it by its last path element and tag.
// It refuses a folder that holds a file or an image from anywhere else.
func WriteLayout(dir string, images []Tagged) error {
	if err := refuseForeign(dir); err != nil {
		return err
	}
	return fileset.ReplaceDir(dir, func(staged string) error { return fillLayout(staged, images) })
}

func fillLayout(dir string, images []Tagged) error {
	store, err := layout.Write(dir, empty.Index)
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
			MediaType: described.MediaType,
			Size:      described.Size,
			Digest:    described.Digest,
			Annotations: map[string]string{
				annotationPrefix + "ref.name": path.Base(tagged.Reference),
				fullNameAnnotation:            tagged.Reference,
			},
		})
	}

	data, err := json.MarshalIndent(index, "", "  ")
	if err != nil {
		return err
	}
	return fileset.WriteFile(filepath.Join(dir, "index.json"), data)
}

func writeArtifact(store layout.Path, artifact Artifact) error {
	if index, isIndex := artifact.(v1.ImageIndex); isIndex {
		return store.WriteIndex(index)
	}
	return store.WriteImage(artifact.(v1.Image))
}

var layoutFile = regexp.MustCompile(`^(oci-layout|index\.json|blobs/sha256/[0-9a-f]{64})$`)

func refuseForeign(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}

	foreign, err := foreignFiles(dir)
	if err != nil {
		return fmt.Errorf("reading %s: %w", dir, err)
	}
	foreign = append(foreign, foreignImages(dir)...)
	if len(foreign) == 0 {
		return nil
	}

	const listed = 5
	if len(foreign) > listed {
		foreign = append(foreign[:listed], fmt.Sprintf("and %d more", len(foreign)-listed))
	}
	return fmt.Errorf("%s holds something other than an OCI layout from this tool, so move it away and run again: %s", dir, strings.Join(foreign, ", "))
}

func foreignFiles(dir string) ([]string, error) {
	_, err := os.Stat(filepath.Join(dir, "oci-layout"))
	isLayout := err == nil

	var foreign []string
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !isLayout || !layoutFile.MatchString(name) {
			foreign = append(foreign, name)
		}
		return nil
	})
	return foreign, err
}

func foreignImages(dir string) []string {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil // without an index, a layout has no images to lose
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil
	}

	var foreign []string
	for _, described := range manifest.Manifests {
		if described.Annotations[fullNameAnnotation] == "" {
			foreign = append(foreign, "the image "+cmp.Or(described.Annotations[annotationPrefix+"ref.name"], described.Digest.String()))
		}
	}
	return foreign
}
