package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// EditLayout opens a layout that no other run may write to meanwhile, and saves its tags if edit succeeds.
func EditLayout(dir string, edit func(*Layout) error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	folder := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = folder.Close() }() // closing frees the lock even where it fails
	// Removable media often cannot lock at all.
	if locked, err := folder.TryLock(); !locked && err == nil {
		return fmt.Errorf("another run is writing to %s", dir)
	}

	l, err := OpenLayout(dir)
	if err != nil {
		return err
	}
	if err := l.prepare(); err != nil {
		return err
	}
	if err := edit(l); err != nil {
		return err
	}
	return l.save()
}

// prepare marks the folder as a layout, and clears away the blobs that a killed run had half written.
func (l *Layout) prepare() error {
	if _, err := os.Stat(l.path(specs.ImageLayoutFile)); err != nil {
		marker := fmt.Appendf(nil, `{"imageLayoutVersion":%q}`, specs.ImageLayoutVersion)
		if err := os.WriteFile(l.path(specs.ImageLayoutFile), marker, 0o644); err != nil {
			return err
		}
	}

	files, err := os.ReadDir(l.dir)
	errs := []error{err}
	for _, file := range files {
		if halfWritten, _ := filepath.Match(partialBlob, file.Name()); halfWritten { // the pattern is well formed
			errs = append(errs, os.Remove(l.path(file.Name())))
		}
	}
	return errors.Join(errs...)
}

func (l *Layout) save() error {
	if !l.dirty {
		return nil
	}
	listed := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: l.others}
	for _, name := range slices.Sorted(maps.Keys(l.tags)) {
		listed.Manifests = append(listed.Manifests, l.tags[name])
	}

	data, err := json.MarshalIndent(listed, "", "  ")
	if err != nil {
		return err
	}
	return fileset.WriteFile(l.path(specs.ImageIndexFile), data)
}

// Move implements Store. It also replaces blobs that are damaged.
func (l *Layout) Move(ctx context.Context, reference string, artifact oci.Artifact) error {
	parts, err := Manifests(artifact)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err := l.writeManifest(ctx, part); err != nil {
			return fmt.Errorf("writing %s to %s: %w", nameOf(reference), l.dir, err)
		}
	}

	if imageref.Pinned(reference) {
		return nil
	}
	return l.tag(reference, artifact)
}

func (l *Layout) tag(reference string, artifact oci.Artifact) error {
	described, err := oci.Describe(artifact)
	if err != nil {
		return err
	}
	name := nameOf(reference)
	described.Annotations = map[string]string{specs.AnnotationRefName: name}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tags[name].Digest != described.Digest {
		l.tags[name] = described
		l.dirty = true
	}
	return nil
}

// Create implements Store.
func (l *Layout) Create(ctx context.Context, reference string, artifact oci.Artifact) error {
	ours, err := artifact.Digest()
	if err != nil {
		return err
	}
	if theirs, err := l.resolve(reference); err == nil && theirs != ours {
		return fmt.Errorf("writing %s to %s: %w", nameOf(reference), l.dir, registry.ErrTaken)
	}
	return l.Move(ctx, reference, artifact)
}

// Attach implements Store.
func (l *Layout) Attach(ctx context.Context, reference string, artifacts ...v1.Image) error {
	listed, err := l.Referrers(ctx, reference)
	if err != nil {
		return err
	}
	for _, artifact := range artifacts {
		if err := l.writeManifest(ctx, artifact); err != nil {
			return fmt.Errorf("writing to %s: %w", l.dir, err)
		}
	}

	raw, err := oci.ListReferrers(listed, artifacts)
	if err != nil {
		return err
	}
	referrers := index{manifest{raw: raw, mediaType: types.OCIImageIndex, open: l.openBlob}}
	if err := l.writeManifest(ctx, referrers); err != nil {
		return fmt.Errorf("writing to %s: %w", l.dir, err)
	}
	return l.tag(imageref.DigestTag(reference, ""), referrers)
}
