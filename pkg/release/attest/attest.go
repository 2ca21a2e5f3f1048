// Package attest gives an image its signature, its SBOM and its provenance.
package attest

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/sign"
	"github.com/agones-operator/agones-olm/pkg/release/store"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Signer signs images. The caller decides whether an image deserves it.
type Signer interface {
	// Sign reports whether the image lacked any claim.
	Sign(ctx context.Context, to store.Store, listed published.Listed, artifact oci.Artifact) (bool, error)
}

// Nobody is the Signer of a run without a key.
type Nobody struct{}

// Sign does nothing.
func (Nobody) Sign(context.Context, store.Store, published.Listed, oci.Artifact) (bool, error) {
	return false, nil
}

// Chart is the upstream archive that a build was made from. It is zero where nobody knows.
type Chart struct{ URL, Digest string }

// Keyed is the Signer of a run with a key.
type Keyed struct {
	Key         *sign.Key
	Config      *config.Config
	ToolVersion string
	Occasion    Occasion
	Chart       func(context.Context, version.Version) (Chart, error)
	Programs    *Programs
	// DryRun only finds out what is lacking.
	DryRun bool
}

// Sign covers each platform's manifest too, because a node verifies the one that it pulls. The index comes last.
func (k Keyed) Sign(ctx context.Context, to store.Store, listed published.Listed, artifact oci.Artifact) (bool, error) {
	manifests, err := store.Manifests(artifact)
	if err != nil {
		return false, err
	}

	lacked := false
	for _, manifest := range manifests {
		additions, err := k.complete(ctx, to, listed, manifest)
		if err == nil && !k.DryRun {
			err = additions.Write(ctx, to)
		}
		// It must not read as a race for a version's tag.
		if errors.Is(err, registry.ErrTaken) {
			return false, fmt.Errorf("signing %s: %s\nExempt the tags sha256-* from the immutability policy, and run again", listed.Identities[0], err.Error())
		}
		if err != nil {
			return false, fmt.Errorf("signing %s: %w", listed.Identities[0], err)
		}
		lacked = lacked || !additions.Empty()
	}
	return lacked, nil
}

func (k Keyed) complete(ctx context.Context, from store.Store, listed published.Listed, manifest oci.Artifact) (sign.Additions, error) {
	described, err := oci.Describe(manifest)
	if err != nil {
		return sign.Additions{}, err
	}

	return k.Key.Complete(ctx, from, sign.Subject{
		Repository: imageref.Repository(listed.Reference),
		Descriptor: described,
		Identities: listed.Identities,
		Predicate: func(predicateType string) ([]byte, error) {
			made, err := k.ingredients(ctx, listed, manifest)
			if err != nil {
				return nil, err
			}
			if predicateType == sign.SBOM {
				return k.sbom(made, described.Digest.String())
			}
			return k.provenance(made)
		},
	})
}

// ingredients is what an image was made from.
type ingredients struct {
	published.Listed
	chart Chart
	bases []oci.Base
}

func (k Keyed) ingredients(ctx context.Context, listed published.Listed, manifest oci.Artifact) (ingredients, error) {
	bases, _, err := oci.Unpack(manifest)
	if err != nil || listed.Kind == published.CatalogKind {
		return ingredients{Listed: listed, bases: bases}, err
	}
	chart, err := k.Chart(ctx, listed.Version)
	return ingredients{Listed: listed, chart: chart, bases: bases}, err
}

// baseImages names the ready-made bases by digest.
func (i ingredients) baseImages() []string {
	var images []string
	for _, base := range i.bases {
		if name, digest := base.Origin(); name != "" {
			images = append(images, imageref.Pin(name, digest))
		}
	}
	return images
}
