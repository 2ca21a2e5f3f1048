package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ErrRaced says that the registry changed after the run had read it. Planning again is safe.
var ErrRaced = errors.New("another release is publishing to this registry")

// ErrOvertaken is an ErrRaced that came after the run's own catalog had joined the log.
var ErrOvertaken = fmt.Errorf("%w", ErrRaced)

// Pusher publishes to a registry.
type Pusher struct {
	// Reader holds the client, and the names of the repositories.
	Reader
	Progress stage.Progress
	// RequirePublic holds "latest" back until a cluster with no login can pull.
	RequirePublic bool
	Anonymous     *registry.Client
	Signer        *sign.Signer
	Layers        oci.Packer
	// MayServe refuses a rival's catalog that this run must not point "latest" to.
	MayServe func(context.Context, Snapshot) error
}

// Push goes from the leaves up, so that whatever is tagged at any moment resolves fully.
func (p Pusher) Push(ctx context.Context, builds []Build, next catalog.Plan, catalogImage oci.Artifact, before Catalog) error {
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

	listed := p.CatalogImage(next.State, digest.String())
	if err := p.upload(ctx, listed, catalogImage); err != nil {
		return err
	}
	if err := p.CheckLog(ctx, before, digest.String()); err != nil {
		return err
	}
	if err := p.Client.Create(ctx, listed.Tag, catalogImage); err != nil {
		return err
	}

	return Overtaken(p.serve(ctx, next.State, listed, catalogImage, before))
}

// Overtaken turns an ErrRaced into an ErrOvertaken.
func Overtaken(err error) error {
	if errors.Is(err, ErrRaced) {
		return fmt.Errorf("%w%s", ErrOvertaken, strings.TrimPrefix(err.Error(), ErrRaced.Error()))
	}
	return err
}

// CheckLog gives ErrRaced if the log has gained a catalog since before was read, other than the one with our digest.
func (p Pusher) CheckLog(ctx context.Context, before Catalog, ours string) error {
	log, err := p.log(ctx)
	for _, entry := range log {
		if entry.id != catalog.ID(ours) && !before.Lineage.Includes(entry.id) {
			return fmt.Errorf("%w: %s is new", ErrRaced, entry.reference)
		}
	}
	return err
}

// pushBuilds claims the tags only when all is uploaded, so that a run which is stopped before that has taken no number.
func (p Pusher) pushBuilds(ctx context.Context, builds []Build) error {
	var versions []version.Version
	byVersion := map[version.Version]Build{}
	for _, build := range builds {
		versions = append(versions, build.Version)
		byVersion[build.Version] = build
	}

	// Many at once hide the round trips and the registry's writes to disk, up to the pace that the client keeps.
	const workers = 24
	pushing := stage.Stage{Name: "push", Progress: p.Progress, Workers: workers}
	_, err := stage.Run(ctx, pushing, versions, func(ctx context.Context, v version.Version) (struct{}, error) {
		return struct{}{}, stage.Fatal(p.uploadBuild(ctx, byVersion[v]))
	})
	if err != nil {
		return err
	}
	if err := p.claim(ctx, builds); err != nil {
		return err
	}

	_, err = stage.Map(ctx, workers, builds, func(ctx context.Context, build Build) (struct{}, error) {
		if err := p.Client.Create(ctx, build.Operator.Tag, build.Operator.Artifact); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, p.Client.Create(ctx, build.Bundle.Tag, build.Bundle.Artifact)
	})
	if errors.Is(err, registry.ErrTaken) {
		return fmt.Errorf("%w: %w", ErrRaced, err)
	}
	return err
}

func (p Pusher) uploadBuild(ctx context.Context, build Build) error {
	operator, bundle := p.ImagesOf(build.Version, build.Entry)
	if err := p.upload(ctx, operator, build.Operator.Artifact); err != nil {
		return err
	}
	if err := p.upload(ctx, bundle, build.Bundle.Artifact); err != nil {
		return err
	}
	return p.Signer.AttestTest(ctx, p.Client, bundle, build.Bundle.Artifact, build.Fingerprints.Tested)
}

// PushImage sends an image that no release has built, under a tag that only it can have.
func (p Pusher) PushImage(ctx context.Context, listed catalog.Image, artifact oci.Artifact) error {
	if err := p.upload(ctx, listed, artifact); err != nil {
		return err
	}
	return p.Client.Create(ctx, listed.Tag, artifact)
}

// upload comes before an image gets its tag, so that whatever is tagged is signed.
func (p Pusher) upload(ctx context.Context, listed catalog.Image, artifact oci.Artifact) error {
	if p.Signer == nil {
		return p.Client.Prepare(ctx, listed.Reference, artifact)
	}
	if err := p.Client.Move(ctx, listed.Reference, artifact); err != nil {
		return err
	}
	_, err := p.Signer.Sign(ctx, p.Client, listed, artifact)
	return err
}

// checkOurs looks at the new tags once more, since a program that makes no claim may have written them too.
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
