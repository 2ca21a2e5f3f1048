package registry

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// LayoutHost stands for the folder in references. The layout itself names its images without it, as "agones:v1.60.0".
const LayoutHost = "layout.invalid"

// Layout is the Store in a folder. New tags reach the disk at the end of EditLayout, so a killed run leaves those from before.
type Layout struct {
	folder *oci.Layout

	mu     sync.Mutex
	tags   map[string]v1.Descriptor
	others []v1.Descriptor
	dirty  bool
}

// OpenLayout reads a layout's index. A folder that is empty or missing holds no images.
func OpenLayout(dir string) (*Layout, error) {
	folder, err := oci.ReadLayout(dir)
	if err != nil {
		return nil, err
	}

	l := &Layout{folder: folder, tags: map[string]v1.Descriptor{}}
	for _, described := range folder.Manifests {
		if name := described.Annotations[specs.AnnotationRefName]; name != "" {
			l.tags[name] = described
		} else {
			l.others = append(l.others, described)
		}
	}
	return l, nil
}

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
	return l.folder.Artifact(digest)
}

// Read implements Store.
func (l *Layout) Read(ctx context.Context, reference string, use func(oci.Artifact) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}

	artifact, err := l.artifact(reference)
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNotFound
	}
	if err == nil {
		err = use(artifact)
	}
	if err != nil {
		return fmt.Errorf("reading %s in %s: %w", nameOf(reference), l.folder.Dir, err)
	}
	return nil
}

// Digest implements Store. It does not open what a tag points to.
func (l *Layout) Digest(_ context.Context, reference string) (string, error) {
	digest, err := l.resolve(reference)
	if err == nil {
		err = l.folder.Stat(digest)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNotFound
	}
	if err != nil {
		return "", fmt.Errorf("looking up %s in %s: %w", nameOf(reference), l.folder.Dir, err)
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
	if errors.Is(err, ErrNotFound) {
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
