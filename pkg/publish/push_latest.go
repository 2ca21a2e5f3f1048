package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// CatchUp points "latest" to the newest catalog of the log.
func (p Pusher) CatchUp(ctx context.Context, before Catalog) error {
	listed := p.Own(before)
	catalogImage, err := registry.Open(ctx, p.Client, listed.Reference)
	if err != nil {
		return err
	}
	return p.serve(ctx, before.State, listed, catalogImage, before)
}

// serve looks at the log last of all, because its write of "latest" may have landed on that of a newer catalog.
func (p Pusher) serve(ctx context.Context, next catalog.State, listed catalog.Image, catalogImage oci.Artifact, before Catalog) error {
	if err := p.CheckPublic(ctx, next, listed.Tag); err != nil {
		return err
	}

	digest := imageref.Digest(listed.Reference)
	err := p.MoveLatest(ctx, catalogImage, before.Latest, digest)
	if errors.Is(err, registry.ErrTaken) {
		return fmt.Errorf("%w\nThe catalog is published as %s. Exempt the tag \"latest\" from the immutability policy, and run again", err, listed.Tag)
	}
	if err == nil {
		err = p.CheckLog(ctx, before, digest)
	}
	if errors.Is(err, ErrRaced) {
		return p.giveWay(ctx, digest, err)
	}
	return err
}

// giveWay serves a rival's catalog that is built on ours, and otherwise returns the error of the race. Such a rival has
// come second, so it has the last word. If this run started again, the two could undo each other's change without end.
func (p Pusher) giveWay(ctx context.Context, ours string, raced error) error {
	now, err := p.Catalog(ctx)
	switch {
	case err != nil || !now.isBuiltOn(ours) || p.MayServe(ctx, Snapshot{Catalog: now, Reader: p.Reader}) != nil:
		return raced
	case now.IsServed():
		return nil
	}
	return p.CatchUp(ctx, now)
}

// MoveLatest gives ErrRaced unless "latest" still has the digest from.
func (p Pusher) MoveLatest(ctx context.Context, catalogImage oci.Artifact, from, to string) error {
	unmoved := func(ctx context.Context) error {
		now, err := p.Lookup(ctx, p.Repos.Latest())
		if err != nil {
			return err
		}
		if now != from && now != to {
			return fmt.Errorf("%w: %s has moved", ErrRaced, p.Repos.Latest())
		}
		return nil
	}

	if err := unmoved(ctx); err != nil {
		return err
	}
	return p.Client.Move(registry.Guarded(ctx, unmoved), p.Repos.Latest(), catalogImage)
}
