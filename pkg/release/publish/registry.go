// Package publish sends a planned catalog and its builds to a registry, or to an OCI layout. No other stage writes images.
package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release/attest"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/retry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ErrRaced says that the registry changed after the run had read it. Planning again is safe.
var ErrRaced = errors.New("another release is publishing to this registry")

// Registry is a registry to publish to.
type Registry struct {
	// Reader holds the client, and the names of the repositories.
	published.Reader
	Progress stage.Progress
	// RequirePublic holds "latest" back until a cluster with no login can pull.
	RequirePublic bool
	Anonymous     *registry.Client
	Signer        attest.Signer
}

// Push goes from the leaves up, so that whatever is tagged at any moment resolves fully.
// It moves "latest" only if that tag still points to from, which is empty where there was none.
func (r Registry) Push(ctx context.Context, p plan.Plan, catalogImage oci.Artifact, from string) error {
	digest, err := catalogImage.Digest()
	if err != nil {
		return err
	}
	if err := r.pushBuilds(ctx, p.Added); err != nil {
		return err
	}
	if err := r.checkOurs(ctx, p); err != nil {
		return err
	}

	listed := r.ListedCatalog(p.Entries, p.Newest(), digest.String())
	permanent := listed.Tag
	if err := r.upload(ctx, listed, catalogImage); err != nil {
		return err
	}
	if err := r.Client.Create(ctx, permanent, catalogImage); err != nil {
		return err
	}
	if err := r.CheckPublic(ctx, p, permanent); err != nil {
		return err
	}

	err = r.MoveLatest(ctx, catalogImage, from, digest.String())
	if errors.Is(err, registry.ErrTaken) {
		return fmt.Errorf("%w\nThe catalog is published as %s. Exempt the tag \"latest\" from the immutability policy, and run again", err, permanent)
	}
	return err
}

func (r Registry) pushBuilds(ctx context.Context, builds []pack.Build) error {
	var versions []version.Version
	byVersion := map[version.Version]pack.Build{}
	for _, build := range builds {
		versions = append(versions, build.Version)
		byVersion[build.Version] = build
	}

	// Eight uploads hide the round trips, up to the pace that the client keeps.
	pushing := stage.Stage{Name: "push", Progress: r.Progress, Workers: 8}
	_, err := stage.Run(ctx, pushing, versions, func(ctx context.Context, v version.Version) (struct{}, error) {
		return struct{}{}, stage.Fatal(r.pushBuild(ctx, byVersion[v]))
	})
	if errors.Is(err, registry.ErrTaken) {
		return fmt.Errorf("%w: %w", ErrRaced, err)
	}
	return err
}

// pushBuild tags a bundle only while its operator holds the tag, because any later run would have to take that bundle.
func (r Registry) pushBuild(ctx context.Context, build pack.Build) error {
	if build.Adopted {
		return nil
	}
	operator, bundle := r.Listed(build.Version, build.Entry)
	if build.Operator.Artifact != nil {
		if err := r.upload(ctx, operator, build.Operator.Artifact); err != nil {
			return err
		}
		if err := r.Client.Create(ctx, build.Operator.Tag, build.Operator.Artifact); err != nil {
			return err
		}
	}
	if err := r.upload(ctx, bundle, build.Bundle.Artifact); err != nil {
		return err
	}

	tagged, err := r.Lookup(ctx, build.Operator.Tag)
	if err != nil {
		return err
	}
	if tagged != imageref.Digest(build.Operator.Reference) {
		return fmt.Errorf("%w: %s has changed", ErrRaced, build.Operator.Tag)
	}
	return r.Client.Create(ctx, build.Bundle.Tag, build.Bundle.Artifact)
}

// upload comes before an image gets its tag. So whatever a killed run has tagged is signed, and the next may adopt it.
func (r Registry) upload(ctx context.Context, listed published.Listed, artifact oci.Artifact) error {
	if err := r.Client.Move(ctx, listed.Reference, artifact); err != nil {
		return err
	}
	_, err := r.Signer.Sign(ctx, r.Client, listed, artifact)
	return err
}

// checkOurs looks at the new tags once more. A registry cannot be told to set a tag only if it is free,
// so two runs may both have found one free. The run whose image lost the tag must not publish it.
func (r Registry) checkOurs(ctx context.Context, p plan.Plan) error {
	var added []version.Version
	for _, build := range p.Added {
		added = append(added, build.Version)
	}

	lost, err := r.Audit(ctx, p.Entries, added)
	if len(lost) > 0 {
		return fmt.Errorf("%w: a tag of %s has changed", ErrRaced, lost[0].Version)
	}
	return err
}

// MoveLatest gives ErrRaced unless "latest" still has the digest from.
func (r Registry) MoveLatest(ctx context.Context, catalogImage oci.Artifact, from, to string) error {
	unmoved := func(ctx context.Context) error {
		now, err := r.Lookup(ctx, r.Repos.Latest())
		if err != nil {
			return err
		}
		if now != from && now != to {
			return fmt.Errorf("%w: %s has moved", ErrRaced, r.Repos.Latest())
		}
		return nil
	}

	if err := unmoved(ctx); err != nil {
		return err
	}
	return r.Client.Move(retry.Guarded(ctx, unmoved), r.Repos.Latest(), catalogImage)
}
