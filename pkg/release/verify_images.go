package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/release/integrity"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/sign"
	"github.com/agones-operator/agones-olm/pkg/release/store"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// Verification is what "verify" found.
type Verification struct {
	Outcome
	// Catalog is by digest.
	Catalog string `json:"catalog"`
	// Key is the fingerprint of the key, or empty where signatures were not looked at.
	Key      string             `json:"key"`
	Builds   int                `json:"builds"`
	Images   int                `json:"images"`
	Problems integrity.Problems `json:"problems"`
}

// Verify reads every byte of the images that a catalog leads to. The key may be nil.
func (p *Project) Verify(ctx context.Context, place store.Place, key *sign.PublicKey, withOperands bool) (*Verification, error) {
	report := &Verification{Outcome: NewOutcome(false), Problems: integrity.Problems{}}
	if key != nil {
		report.Key = key.Fingerprint()
	}
	reader, found, err := p.existing(ctx, place)
	if err != nil {
		return report, err
	}

	images := reader.All(found)
	report.Catalog = place.Shown(reader.Own(found).Reference)
	report.Builds = len(found.Entries)
	if found.Latest == "" {
		report.Problems = append(report.Problems, integrity.Problem{
			Fault: integrity.Missing, Kind: published.CatalogKind, Image: place.Shown(reader.Repos.Latest()), Detail: "the next release puts it back",
		})
	}

	err = report.check(ctx, &integrity.Checker{Store: reader.Client, Place: place, Key: key, Download: true}, images)
	if err == nil && withOperands {
		operands, mirrored := reader.FindOperands(found.Entries)
		checker := &integrity.Checker{Store: p.Registry}
		if mirrored {
			checker = &integrity.Checker{Store: reader.Client, Place: place, Download: true}
		}
		err = report.check(ctx, checker, operands)
	}

	if err == nil && len(report.Problems) > 0 {
		err = fmt.Errorf("%s has %s", place, text.Count(len(report.Problems), "problem"))
	}
	return report, err
}

func (v *Verification) check(ctx context.Context, checker *integrity.Checker, images []published.Listed) error {
	problems, err := checker.Check(ctx, images)
	v.Images += len(images)
	v.Problems = append(v.Problems, problems...)
	return err
}

// VerifyOffer checks the very catalog that an offer was read from, and the signatures of all that it leads to.
func (p *Project) VerifyOffer(ctx context.Context, offered *install.Available, key *sign.PublicKey) error {
	if !offered.IsPublished() {
		return errors.New("--key verifies what a registry has published, and the project's own bundles are not signed: give --registry")
	}
	place := store.Place{Namespace: offered.Origin}
	reader := p.readerIn(place.Namespace, p.Registry)
	found, err := reader.CatalogAt(ctx, offered.CatalogDigest)
	if err != nil {
		return err
	}

	images := reader.All(found)
	checker := integrity.Checker{Store: p.Registry, Place: place, Key: key}
	if err := checker.Require(ctx, images); err != nil {
		return fmt.Errorf("nothing was installed, because %w", err)
	}
	p.Progress.Say(fmt.Sprintf("Verified the signatures of %s in %s", text.Count(len(images), "image"), place))
	return nil
}
