package sign

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Chart is the upstream archive that a build was made from. It is zero where nobody knows.
type Chart struct{ URL, Digest string }

// Signer gives images their signature, SBOM and provenance. The caller decides whether an image deserves them.
// A nil Signer, which a run without a key has, does nothing.
type Signer struct {
	Key *Key
	// Package and ChartName are empty for images that no chart project has made.
	Package, ChartName string
	ToolVersion        string
	Occasion           Occasion
	Chart              func(context.Context, version.Version) (Chart, error)
	Programs           Programs
	// DryRun only finds out what is lacking.
	DryRun bool
}

// Sign covers each platform's manifest too, because a node verifies the one that it pulls. The index comes last.
// It reports whether the image lacked any claim.
func (s *Signer) Sign(ctx context.Context, to registry.Store, listed catalog.Image, artifact oci.Artifact) (bool, error) {
	if s == nil {
		return false, nil
	}

	manifests, err := oci.Manifests(artifact)
	if err != nil {
		return false, err
	}

	lacked := false
	for _, manifest := range manifests {
		additions, err := s.complete(ctx, to, listed, manifest)
		if err == nil && !s.DryRun {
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

// Unblock uploads an artifact that is no part of a catalog, and signs it only if the registry would not serve it otherwise.
func (s *Signer) Unblock(ctx context.Context, to registry.Store, name string, artifact oci.Artifact) error {
	if s == nil {
		return nil
	}
	digest, err := artifact.Digest()
	if err != nil {
		return err
	}
	pinned := imageref.Pin(name, digest.String())
	if err := to.Move(ctx, pinned, artifact); err != nil {
		return err
	}
	if _, err := to.Digest(ctx, pinned); !errors.Is(err, registry.ErrBlocked) {
		return err
	}

	layer, err := s.Key.simpleSignature(ctx, digest, name)
	if err != nil {
		return err
	}
	return writeTag(ctx, to, imageref.DigestTag(pinned, signatureSuffix), []blob{layer})
}

func (s *Signer) complete(ctx context.Context, from registry.Store, listed catalog.Image, manifest oci.Artifact) (Additions, error) {
	described, err := oci.Describe(manifest)
	if err != nil {
		return Additions{}, err
	}

	return s.Key.Complete(ctx, from, Subject{
		Repository: imageref.Repository(listed.Reference),
		Descriptor: described,
		Identities: listed.Identities,
		Predicate: func(predicateType string) ([]byte, error) {
			made, err := s.ingredients(ctx, listed, manifest)
			if err != nil {
				return nil, err
			}
			if predicateType == SBOM {
				return s.sbom(made, described.Digest.String())
			}
			return s.provenance(made)
		},
	})
}

// ingredients is what an image was made from.
type ingredients struct {
	catalog.Image
	chart Chart
	bases []oci.Base
}

func (s *Signer) ingredients(ctx context.Context, listed catalog.Image, manifest oci.Artifact) (ingredients, error) {
	bases, _, err := oci.Unpack(manifest)
	if s.ChartName == "" && errors.Is(err, oci.ErrForeign) {
		return ingredients{Image: listed}, nil
	}
	if err != nil || !s.isOfChart(listed) {
		return ingredients{Image: listed, bases: bases}, err
	}
	chart, err := s.Chart(ctx, listed.Version)
	return ingredients{Image: listed, chart: chart, bases: bases}, err
}

func (s *Signer) isOfChart(listed catalog.Image) bool {
	return s.ChartName != "" && listed.Kind != catalog.CatalogKind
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
