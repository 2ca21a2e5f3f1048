package mirror

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// send writes everything but "latest". A store passes over what it has.
func (j Job) send(ctx context.Context, planned transfers) error {
	signer := j.signer()
	groups := slices.Concat(slices.Collect(slices.Chunk(slices.Concat(planned.operands, planned.underHosts), 1)), planned.builds)
	if err := j.sendGroups(ctx, groups, signer); err != nil {
		return err
	}
	return j.sendImage(ctx, planned.catalog, signer)
}

// sendGroups keeps the order within each group.
func (j Job) sendGroups(ctx context.Context, groups [][]transfer, signer *sign.Signer) error {
	var mu sync.Mutex
	done := 0
	_, err := stage.Map(ctx, workers, groups, func(ctx context.Context, group []transfer) (struct{}, error) {
		for _, t := range group {
			if err := j.sendImage(ctx, t, signer); err != nil {
				return struct{}{}, err
			}
		}

		mu.Lock()
		defer mu.Unlock()
		done++
		j.Progress.Step("mirror", path.Base(group[0].Tag), done, len(groups))
		return struct{}{}, nil
	})
	return err
}

// sendImage sets the tag last, so that a tagged image has its signatures.
func (j Job) sendImage(ctx context.Context, t transfer, signer *sign.Signer) error {
	to := j.To.Client
	if t.Kind == catalog.OperandKind {
		// Upstream may move such a tag, and the mirror follows.
		return to.Move(ctx, t.Tag, t.artifact)
	}

	if err := to.Move(ctx, t.Reference, t.artifact); err != nil {
		return err
	}
	if t.claimsFrom != "" {
		if err := j.copyClaims(ctx, t); err != nil {
			return err
		}
	}
	if _, err := signer.Sign(ctx, to, t.Image, t.artifact); err != nil {
		return err
	}

	// A copy takes long, and a catalog counts from the moment that it has its tag.
	if t.Kind == catalog.CatalogKind {
		if err := (publish.Pusher{Reader: j.To.Reader}).CheckLog(ctx, j.To.Catalog, imageref.Digest(t.Reference)); err != nil {
			return err
		}
	}
	return to.Create(ctx, t.Tag, t.artifact)
}

func (j Job) copyClaims(ctx context.Context, t transfer) error {
	manifests, err := oci.Manifests(t.artifact)
	if err != nil {
		return err
	}
	for _, manifest := range manifests {
		digest, err := manifest.Digest()
		if err != nil {
			return err
		}
		err = sign.Copy(ctx, j.From.Client, imageref.Pin(t.claimsFrom, digest.String()), j.To.Client, imageref.Pin(t.Reference, digest.String()))
		if err != nil {
			return err
		}
	}
	return nil
}

// moveLatest looks at the log last of all, because its write may have landed on that of a withdrawal.
func (j Job) moveLatest(ctx context.Context, planned transfers) error {
	target, digest := publish.Pusher{Reader: j.To.Reader}, imageref.Digest(planned.catalog.Reference)
	err := target.MoveLatest(ctx, planned.catalog.artifact, j.To.Catalog.Latest, digest)
	if errors.Is(err, registry.ErrTaken) {
		return fmt.Errorf("%w\nExempt the tag \"latest\" from the immutability policy, and run again", err)
	}
	if err != nil {
		return err
	}
	return target.CheckLog(ctx, j.To.Catalog, digest)
}
