package registry

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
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
	if err := l.folder.Prepare(); err != nil {
		return err
	}
	if err := edit(l); err != nil {
		return err
	}
	return l.save()
}

func (l *Layout) save() error {
	if !l.dirty {
		return nil
	}

	manifests := slices.Clone(l.others)
	for _, name := range slices.Sorted(maps.Keys(l.tags)) {
		manifests = append(manifests, l.tags[name])
	}
	return l.folder.WriteIndex(manifests)
}

// Move implements Store. It also replaces blobs that are damaged.
func (l *Layout) Move(ctx context.Context, reference string, artifact oci.Artifact) error {
	if err := l.folder.Write(ctx, artifact); err != nil {
		return fmt.Errorf("writing %s to %s: %w", nameOf(reference), l.folder.Dir, err)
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

// Prepare implements Store. A folder has no round trip to spare, so Create does all the work.
func (*Layout) Prepare(context.Context, string, oci.Artifact) error { return nil }

// Create implements Store.
func (l *Layout) Create(ctx context.Context, reference string, artifact oci.Artifact) error {
	ours, err := artifact.Digest()
	if err != nil {
		return err
	}
	if theirs, err := l.resolve(reference); err == nil && theirs != ours {
		return fmt.Errorf("writing %s to %s: %w", nameOf(reference), l.folder.Dir, ErrTaken)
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
		if err := l.folder.Write(ctx, artifact); err != nil {
			return fmt.Errorf("writing to %s: %w", l.folder.Dir, err)
		}
	}

	raw, err := oci.ListReferrers(listed, artifacts)
	if err != nil {
		return err
	}
	referrers, err := l.folder.WriteReferrers(ctx, raw)
	if err != nil {
		return fmt.Errorf("writing to %s: %w", l.folder.Dir, err)
	}
	return l.tag(imageref.DigestTag(reference, ""), referrers)
}
