package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// existing reads a catalog that must be there. One that is named by its digest is read alone, without the log.
func (c *Catalog) existing(ctx context.Context) (publish.Snapshot, error) {
	reader := publish.Reader{Client: c.Registry, Repos: c.Address.Repos}
	if c.Address.Folder != "" {
		layout, err := registry.OpenLayout(c.Address.Folder)
		if err != nil {
			return publish.Snapshot{}, err
		}
		reader.Client = layout
	}

	if c.Address.Digest != "" {
		found, err := reader.CatalogAt(ctx, c.Address.Digest)
		found.Latest = found.Digest
		return publish.Snapshot{Catalog: found, Reader: reader}, err
	}
	found, err := reader.Catalog(ctx)
	if err == nil && found.Digest == "" {
		err = fmt.Errorf("there is no catalog at %s", c.Address)
	}
	return publish.Snapshot{Catalog: found, Reader: reader}, err
}

// ownImage has no tag to check where another tool has built the catalog, or where it is named by its digest.
func ownImage(found publish.Snapshot) catalog.Image {
	own := found.Reader.Own(found.Catalog)
	if found.Catalog.Permanent == "" {
		own.Tag = own.Reference
	}
	return own
}

// Contents is what "status" finds in anyone's catalog.
type Contents struct {
	Outcome
	Catalog *CatalogStatus `json:"catalog"`
	Bundles []BundleStatus `json:"bundles"`
}

// BundleStatus is one bundle, in the catalog or withdrawn from it.
type BundleStatus struct {
	Package  string   `json:"package"`
	Name     string   `json:"name"`
	Version  string   `json:"version"`
	Image    string   `json:"image"`
	Channels []string `json:"channels"`
	// Deprecated and Withdrawn are the messages, or empty.
	Deprecated string `json:"deprecated"`
	Withdrawn  string `json:"withdrawn"`
}

// Status lists the bundles. The key may be nil.
func (c *Catalog) Status(ctx context.Context, key *sign.PublicKey) (*Contents, error) {
	report := &Contents{Outcome: NewOutcome(false), Bundles: []BundleStatus{}}
	found, err := c.existing(ctx)
	if err != nil {
		return report, err
	}
	packages, err := fbc.InImage(found.Catalog.Rest).Packages(c.Package)
	if err != nil {
		return report, err
	}
	for _, p := range packages {
		report.Bundles = append(report.Bundles, statusOf(p)...)
	}

	record := found.Catalog.Record
	if found.Catalog.Foreign {
		record = catalog.Record{}
	}
	report.Catalog = &CatalogStatus{
		CatalogImage: CatalogImage{Image: c.Address.String(), Permanent: c.Address.Shown(found.Catalog.Permanent), Digest: found.Catalog.Digest, SignedBy: record.SignedBy},
		Base:         record.Base,
		Platforms:    list(record.Platforms),
		Differs:      []string{},
	}
	report.Catalog.Signed, err = (&inspector{reader: found.Reader, key: key}).signed(ctx, ownImage(found))
	return report, err
}

func statusOf(p *fbc.Package) []BundleStatus {
	var all []BundleStatus
	for _, e := range p.Known() {
		b, _ := p.Bundle(e.Name)
		status := BundleStatus{Package: p.Name, Name: e.Name, Version: e.Label(), Image: b.Image, Channels: []string{}, Deprecated: p.Deprecation(e.Name)}
		if gone, isGone := p.Withdrawal(e.Name); isGone && gone.Bundle != nil {
			status.Image, status.Withdrawn = gone.Bundle.Image, gone.Reason
		}
		for _, channel := range p.Channels {
			if channel.Has(e.Name) {
				status.Channels = append(status.Channels, channel.Name)
			}
		}
		all = append(all, status)
	}
	for _, gone := range p.Withdrawn {
		if gone.Bundle == nil {
			all = append(all, BundleStatus{Package: p.Name, Name: gone.Name, Channels: []string{}, Withdrawn: gone.Reason})
		}
	}
	return all
}

// Verify reads every byte of the catalog and its bundles. The key, which may be nil, must have signed the catalog.
func (c *Catalog) Verify(ctx context.Context, key *sign.PublicKey, withOperands bool) (*Verification, error) {
	report := newVerification(key)
	found, err := c.existing(ctx)
	if err != nil {
		return report, err
	}
	place := c.Address.Place
	found.Catalog, err = report.served(ctx, place, found.Reader, found.Catalog)
	if err != nil {
		return report, err
	}
	packages, err := fbc.InImage(found.Catalog.Rest).Packages(c.Package)
	if err != nil {
		return report, err
	}

	var copies, bundles, operands []catalog.Image
	unpinned := 0
	for _, p := range packages {
		report.Builds += len(p.Bundles)
		for _, listed := range mirror.ImagesOf(p, withOperands) {
			switch {
			case p.Mirrored:
				copies = append(copies, mirror.CopyIn(place.Namespace, listed.Reference))
				copies[len(copies)-1].Kind = listed.Kind
			case listed.Kind == catalog.BundleKind:
				bundles = append(bundles, listed)
			default:
				operands = append(operands, listed)
			}
			if listed.Kind == catalog.BundleKind && !imageref.Pinned(listed.Reference) {
				unpinned++
			}
		}
	}
	if unpinned > 0 {
		report.warn("The catalog names %s by tag, so neither its digest nor a signature fixes their content.", text.Count(unpinned, "bundle"))
	}

	report.Catalog = place.Shown(ownImage(found).Reference)
	err = errors.Join(
		report.check(ctx, &publish.Verifier{Store: found.Reader.Client, Place: place, Key: key, Download: true}, []catalog.Image{ownImage(found)}),
		report.check(ctx, &publish.Verifier{Store: found.Reader.Client, Place: place, Download: true}, copies),
		report.check(ctx, &publish.Verifier{Store: c.Registry, Download: true}, bundles),
		report.check(ctx, &publish.Verifier{Store: c.Registry}, operands),
	)
	return report, cmp.Or(err, report.failure(c.Address))
}

// Sign signs catalogs that are published already. Their digests fix the bundles that they name by digest.
func (c *Catalog) Sign(ctx context.Context, digests []string, target Target) (*Signing, error) {
	report := &Signing{Outcome: NewOutcome(target.DryRun), Key: target.signedBy(), Signed: []string{}}
	reader := publish.Reader{Client: c.Registry, Repos: c.Address.Repos}

	var images []catalog.Image
	for _, digest := range digests {
		found, err := reader.CatalogAt(ctx, digest)
		if err != nil {
			return report, err
		}
		images = appendOnce(images, reader.Own(found))
	}
	signed, err := signAll(ctx, c.signer(target, sign.SignedLater), c.Registry, images)
	if err == nil {
		report.Signed, report.Kept = list(signed), len(images)-len(signed)
	}
	return report, err
}
