package release

import (
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Signing is what "sign" did or, in a dry run, would do.
type Signing struct {
	Outcome
	// Key is the key's fingerprint.
	Key string `json:"key"`
	// Signed holds the images that lacked a claim, by digest, and Kept counts those that lacked none.
	Signed []string `json:"signed"`
	Kept   int      `json:"kept"`
}

// Sign signs images that are published already. A catalog's digest fixes all that it lists, so that is signed too.
func (p *Project) Sign(ctx context.Context, digests []string, target Target) (*Signing, error) {
	report := &Signing{Outcome: NewOutcome(target.DryRun), Key: target.signedBy(), Signed: []string{}}
	charts, err := project.OpenCharts(p.Dir, p.Config)
	if err != nil {
		return report, err
	}
	reader := publish.ReaderFor(p.Config, target.Registry, p.Registry)

	var builds, catalogs []catalog.Image
	for _, digest := range digests {
		images, err := imagesAt(ctx, reader, digest)
		if err != nil {
			return report, err
		}
		for _, listed := range images {
			if listed.Kind == catalog.CatalogKind {
				catalogs = appendOnce(catalogs, listed)
			} else {
				builds = appendOnce(builds, listed)
			}
		}
	}
	if slices.ContainsFunc(builds, func(l catalog.Image) bool { return !charts.Has(l.Version) }) {
		report.note("The project lacks some of the charts, so those images' provenance names none.")
	}

	// A later run takes a catalog's signature as a sign that all it lists is signed.
	signer := p.signer(target, sign.SignedLater, charts)
	for _, images := range [][]catalog.Image{builds, catalogs} {
		signed, err := signAll(ctx, signer, reader.Client, images)
		if err != nil {
			return report, err
		}
		report.Signed = append(report.Signed, signed...)
		report.Kept += len(images) - len(signed)
	}
	return report, nil
}

func appendOnce(images []catalog.Image, listed catalog.Image) []catalog.Image {
	if slices.ContainsFunc(images, func(l catalog.Image) bool { return l.Reference == listed.Reference }) {
		return images
	}
	return append(images, listed)
}

// signAll returns the images that lacked a claim.
func signAll(ctx context.Context, signer *sign.Signer, in registry.Store, images []catalog.Image) ([]string, error) {
	const uploads = 4
	signed, err := stage.Map(ctx, uploads, images, func(ctx context.Context, listed catalog.Image) (string, error) {
		artifact, err := registry.Open(ctx, in, listed.Reference)
		if err != nil {
			return "", err
		}
		lacked, err := signer.Sign(ctx, in, listed, artifact)
		if !lacked {
			return "", err
		}
		return listed.Reference, err
	})
	return slices.DeleteFunc(signed, func(reference string) bool { return reference == "" }), err
}

// imagesAt looks for a digest in the three repositories, and returns what it stands for.
func imagesAt(ctx context.Context, reader publish.Reader, digest string) ([]catalog.Image, error) {
	for _, repository := range reader.Repos.All() {
		reference := imageref.Pin(repository, digest)
		present, err := reader.Lookup(ctx, reference)
		switch {
		case err != nil:
			return nil, err
		case present == "":
			continue
		case repository != reader.Repos.Catalog:
			listed, err := buildImageAt(ctx, reader, repository, digest)
			return []catalog.Image{listed}, err
		}

		found, err := reader.CatalogAt(ctx, digest)
		if err != nil {
			return nil, err
		}
		return reader.All(found), nil
	}
	return nil, fmt.Errorf("%s is in none of %s, %s and %s", digest, reader.Repos.Operator, reader.Repos.Bundle, reader.Repos.Catalog)
}

// buildImageAt takes an operator or a bundle only where its version's tag points to it, because the signature names that tag.
func buildImageAt(ctx context.Context, reader publish.Reader, repository, digest string) (catalog.Image, error) {
	listed := catalog.Image{Kind: catalog.BundleKind, Reference: imageref.Pin(repository, digest)}
	if repository == reader.Repos.Operator {
		listed.Kind = catalog.OperatorKind
	}

	err := reader.Client.Read(ctx, listed.Reference, func(artifact oci.Artifact) error {
		_, about, err := oci.Unpack(artifact)
		if err != nil {
			return err
		}
		listed.Version, err = version.Parse(about.Version)
		if err != nil {
			return oci.ErrForeign
		}
		return nil
	})
	if err != nil {
		return listed, err
	}

	listed.Tag = repository + ":" + listed.Version.Tag()
	listed.Identities = []string{listed.Tag}
	tagged, err := reader.Lookup(ctx, listed.Tag)
	if err == nil && tagged != digest {
		err = fmt.Errorf("%s is of %s, but %s does not point to it. For an image with several platforms, name the index", digest, listed.Version, listed.Tag)
	}
	return listed, err
}
