package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ErrRaced says that the registry changed after the run had read it. Planning again is safe.
var ErrRaced = errors.New("another release is publishing to this registry")

// Pusher publishes to a registry.
type Pusher struct {
	// Reader holds the client, and the names of the repositories.
	Reader
	Progress stage.Progress
	// RequirePublic holds "latest" back until a cluster with no login can pull.
	RequirePublic bool
	Anonymous     *registry.Client
	Signer        *sign.Signer
}

// Push goes from the leaves up, so that whatever is tagged at any moment resolves fully.
// It moves "latest" only if that tag still points to from, which is empty where there was none.
func (p Pusher) Push(ctx context.Context, builds []Build, next catalog.Plan, catalogImage oci.Artifact, from string) error {
	digest, err := catalogImage.Digest()
	if err != nil {
		return err
	}
	if err := p.pushBuilds(ctx, builds); err != nil {
		return err
	}
	if err := p.checkOurs(ctx, builds, next); err != nil {
		return err
	}

	listed := p.CatalogImage(next.Entries, next.Newest(), digest.String())
	permanent := listed.Tag
	if err := p.upload(ctx, listed, catalogImage); err != nil {
		return err
	}
	if err := p.Client.Create(ctx, permanent, catalogImage); err != nil {
		return err
	}
	if err := p.CheckPublic(ctx, next, permanent); err != nil {
		return err
	}

	err = p.MoveLatest(ctx, catalogImage, from, digest.String())
	if errors.Is(err, registry.ErrTaken) {
		return fmt.Errorf("%w\nThe catalog is published as %s. Exempt the tag \"latest\" from the immutability policy, and run again", err, permanent)
	}
	return err
}

func (p Pusher) pushBuilds(ctx context.Context, builds []Build) error {
	var versions []version.Version
	byVersion := map[version.Version]Build{}
	for _, build := range builds {
		versions = append(versions, build.Version)
		byVersion[build.Version] = build
	}

	// Eight uploads hide the round trips, up to the pace that the client keeps.
	pushing := stage.Stage{Name: "push", Progress: p.Progress, Workers: 8}
	_, err := stage.Run(ctx, pushing, versions, func(ctx context.Context, v version.Version) (struct{}, error) {
		return struct{}{}, stage.Fatal(p.pushBuild(ctx, byVersion[v]))
	})
	if errors.Is(err, registry.ErrTaken) {
		return fmt.Errorf("%w: %w", ErrRaced, err)
	}
	return err
}

// pushBuild tags a bundle only while its operator holds the tag, because any later run would have to take that bundle.
func (p Pusher) pushBuild(ctx context.Context, build Build) error {
	if build.Adopted {
		return nil
	}
	operator, bundle := p.ImagesOf(build.Version, build.Entry)
	if build.Operator.Artifact != nil {
		if err := p.upload(ctx, operator, build.Operator.Artifact); err != nil {
			return err
		}
		if err := p.Client.Create(ctx, build.Operator.Tag, build.Operator.Artifact); err != nil {
			return err
		}
	}
	if err := p.upload(ctx, bundle, build.Bundle.Artifact); err != nil {
		return err
	}

	tagged, err := p.Lookup(ctx, build.Operator.Tag)
	if err != nil {
		return err
	}
	if tagged != imageref.Digest(build.Operator.Reference) {
		return fmt.Errorf("%w: %s has changed", ErrRaced, build.Operator.Tag)
	}
	return p.Client.Create(ctx, build.Bundle.Tag, build.Bundle.Artifact)
}

// upload comes before an image gets its tag. So whatever a killed run has tagged is signed, and the next may adopt it.
func (p Pusher) upload(ctx context.Context, listed catalog.Image, artifact oci.Artifact) error {
	if err := p.Client.Move(ctx, listed.Reference, artifact); err != nil {
		return err
	}
	_, err := p.Signer.Sign(ctx, p.Client, listed, artifact)
	return err
}

// checkOurs looks at the new tags once more. A registry cannot be told to set a tag only if it is free,
// so two runs may both have found one free. The run whose image lost the tag must not publish it.
func (p Pusher) checkOurs(ctx context.Context, builds []Build, next catalog.Plan) error {
	var added []version.Version
	for _, build := range builds {
		added = append(added, build.Version)
	}

	lost, err := p.Audit(ctx, next.Entries, added)
	if len(lost) > 0 {
		return fmt.Errorf("%w: a tag of %s has changed", ErrRaced, lost[0].Version)
	}
	return err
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
