package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// fullNameAnnotation is how containerd names an image in a layout. Tools such as skopeo do not write it.
const fullNameAnnotation = "io.containerd.image.name"

// Tagged is an artifact with the full reference that it goes by.
type Tagged struct {
	Reference string
	Artifact  Artifact
}

// ReplaceLayout replaces the OCI layout in dir. Each image is named in it by its last path element and tag.
// It refuses a folder that holds a file or an image from anywhere else.
func ReplaceLayout(ctx context.Context, dir string, images []Tagged) error {
	if err := refuseForeign(dir); err != nil {
		return err
	}
	return fileset.ReplaceDir(dir, func(staged string) error { return fillLayout(ctx, &Layout{Dir: staged}, images) })
}

func fillLayout(ctx context.Context, l *Layout, images []Tagged) error {
	if err := l.Prepare(); err != nil {
		return err
	}

	var manifests []v1.Descriptor
	for _, tagged := range images {
		if err := l.Write(ctx, tagged.Artifact); err != nil {
			return fmt.Errorf("writing %s: %w", tagged.Reference, err)
		}

		described, err := Describe(tagged.Artifact)
		if err != nil {
			return err
		}
		described.Annotations = map[string]string{
			specs.AnnotationRefName: path.Base(tagged.Reference),
			fullNameAnnotation:      tagged.Reference,
		}
		manifests = append(manifests, described)
	}
	return l.WriteIndex(manifests)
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
	existing, err := ReadLayout(dir)
	if err != nil {
		return nil // without an index, a layout has no images to lose
	}

	var foreign []string
	for _, described := range existing.Manifests {
		if described.Annotations[fullNameAnnotation] == "" {
			foreign = append(foreign, "the image "+cmp.Or(described.Annotations[annotationPrefix+"ref.name"], described.Digest.String()))
		}
	}
	return foreign
}
