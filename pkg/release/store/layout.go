package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// LayoutHost stands for the folder in references. The layout itself names its images without it, as "agones:v1.60.0".
const LayoutHost = "layout.invalid"

// maxIndex has room for a hundred thousand tags.
const maxIndex = 64 << 20

// Layout is an OCI layout. New tags reach the disk at the end of EditLayout, so a killed run leaves those from before.
type Layout struct {
	dir string

	mu     sync.Mutex
	tags   map[string]v1.Descriptor
	others []v1.Descriptor
	dirty  bool
	// writes has each blob checked and written once.
	writes memo.Steps[v1.Hash]
}

// OpenLayout reads a layout's index. A folder that is empty or missing holds no images.
func OpenLayout(dir string) (*Layout, error) {
	l := &Layout{dir: dir, tags: map[string]v1.Descriptor{}}

	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if _, err := os.Stat(l.path(specs.ImageLayoutFile)); err != nil && len(files) > 0 {
		return nil, fmt.Errorf("%s is neither empty nor an OCI layout: it holds %s, and no %s", dir, files[0].Name(), specs.ImageLayoutFile)
	}

	data, err := bounded.ReadFile(l.path(specs.ImageIndexFile), maxIndex)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err != nil {
		return nil, err
	}
	listed, err := v1.ParseIndexManifest(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", l.path(specs.ImageIndexFile), err)
	}

	for _, described := range listed.Manifests {
		if name := described.Annotations[specs.AnnotationRefName]; name != "" {
			l.tags[name] = described
		} else {
			l.others = append(l.others, described)
		}
	}
	return l, nil
}

func (l *Layout) path(name string) string { return filepath.Join(l.dir, name) }

func nameOf(reference string) string { return strings.TrimPrefix(reference, LayoutHost+"/") }

func (l *Layout) resolve(reference string) (v1.Hash, error) {
	if imageref.Pinned(reference) {
		return v1.NewHash(imageref.Digest(reference))
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	described, found := l.tags[nameOf(reference)]
	if !found {
		return v1.Hash{}, fs.ErrNotExist
	}
	return described.Digest, nil
}

func (l *Layout) artifact(reference string) (oci.Artifact, error) {
	digest, err := l.resolve(reference)
	if err != nil {
		return nil, err
	}
	return load[oci.Artifact](l.openBlob, digest)
}

// Read implements Store.
func (l *Layout) Read(ctx context.Context, reference string, use func(oci.Artifact) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}

	artifact, err := l.artifact(reference)
	if errors.Is(err, fs.ErrNotExist) {
		err = registry.ErrNotFound
	}
	if err == nil {
		err = use(artifact)
	}
	if err != nil {
		return fmt.Errorf("reading %s in %s: %w", nameOf(reference), l.dir, err)
	}
	return nil
}

// Digest implements Store. It does not open what a tag points to.
func (l *Layout) Digest(_ context.Context, reference string) (string, error) {
	digest, err := l.resolve(reference)
	if err == nil {
		_, err = os.Stat(l.blobPath(digest))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = registry.ErrNotFound
	}
	if err != nil {
		return "", fmt.Errorf("looking up %s in %s: %w", nameOf(reference), l.dir, err)
	}
	return digest.String(), nil
}

// Tags implements Store.
func (l *Layout) Tags(_ context.Context, repository string) ([]string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()

	var tags []string
	for name := range l.tags {
		if tag, found := strings.CutPrefix(name, nameOf(repository)+":"); found {
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

// Referrers implements Store, with the tag that registries without the referrers API use.
func (l *Layout) Referrers(ctx context.Context, reference string) ([]v1.Descriptor, error) {
	artifact, err := Open(ctx, l, imageref.DigestTag(reference, ""))
	if errors.Is(err, registry.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	referrers, isIndex := artifact.(v1.ImageIndex)
	if !isIndex {
		return nil, nil
	}
	listed, err := referrers.IndexManifest()
	if err != nil {
		return nil, err
	}
	return listed.Manifests, nil
}
