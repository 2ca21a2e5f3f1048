package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// Verification is what "verify" found.
type Verification struct {
	Outcome
	// Catalog is by digest.
	Catalog string `json:"catalog"`
	// Key is the fingerprint of the key, or empty where signatures were not looked at.
	Key      string           `json:"key"`
	Builds   int              `json:"builds"`
	Images   int              `json:"images"`
	Problems publish.Problems `json:"problems"`
}

// Verify reads every byte of the images that a catalog leads to. The key may be nil.
func (p *Project) Verify(ctx context.Context, place registry.Place, key *sign.PublicKey, withOperands bool) (*Verification, error) {
	report := newVerification(key)
	reader, found, err := p.existing(ctx, place)
	if err != nil {
		return report, err
	}
	found, err = report.served(ctx, place, reader, found)
	if err != nil {
		return report, err
	}

	images := reader.All(found)
	report.Catalog = place.Shown(reader.Own(found).Reference)
	report.Builds = len(found.Entries)
	if place.Folder != "" {
		report.checkMarker(place)
	}

	err = report.check(ctx, &publish.Verifier{Store: reader.Client, Place: place, Key: key, Download: true}, images)
	if err == nil && withOperands {
		err = p.verifyOperands(ctx, report, place, reader, found.Entries)
	}

	return report, cmp.Or(err, report.failure(place))
}

func newVerification(key *sign.PublicKey) *Verification {
	report := &Verification{Outcome: NewOutcome(false), Problems: publish.Problems{}}
	if key != nil {
		report.Key = key.Fingerprint()
	}
	return report
}

// served returns the catalog that clusters are offered, and notes a problem unless that is the newest.
func (v *Verification) served(ctx context.Context, place registry.Place, reader publish.Reader, found publish.Catalog) (publish.Catalog, error) {
	problem := publish.Problem{Kind: catalog.CatalogKind, Image: place.Shown(reader.Repos.Latest())}
	switch {
	case found.IsServed():
		return found, nil
	case found.Latest == "":
		problem.Fault, problem.Detail = publish.Missing, "the next release puts it back"
		v.Problems = append(v.Problems, problem)
		return found, nil
	}

	problem.Fault = publish.Forked
	problem.Detail = fmt.Sprintf("it lacks changes of %s, which may be withdrawals; the next run that writes there takes them in", place.Shown(found.Ahead[0]))
	v.Problems = append(v.Problems, problem)
	return reader.CatalogAt(ctx, found.Latest)
}

func (v *Verification) failure(of fmt.Stringer) error {
	if len(v.Problems) == 0 {
		return nil
	}
	return fmt.Errorf("%s has %s", of, text.Count(len(v.Problems), "problem"))
}

// verifyOperands reads a mirror's own copies, and otherwise asks for the images where the catalog names them.
func (p *Project) verifyOperands(ctx context.Context, report *Verification, place registry.Place, reader publish.Reader, entries catalog.Entries) error {
	operands, err := mirror.FindOperands(ctx, reader, entries, nil)
	if err != nil {
		return err
	}
	verifier, locate := &publish.Verifier{Store: p.Registry}, mirror.Upstream
	if operands.Expected {
		verifier, locate = &publish.Verifier{Store: reader.Client, Place: place, Download: true}, operands.Copy
	}

	var images []catalog.Image
	for _, operand := range reader.Operands(entries) {
		images = append(images, locate(operand))
	}
	return report.check(ctx, verifier, images)
}

func (v *Verification) checkMarker(place registry.Place) {
	if err := oci.CheckMarker(place.Folder); err != nil {
		v.Problems = append(v.Problems, publish.Problem{
			Fault: publish.Unreadable, Kind: catalog.CatalogKind, Image: place.String(), Detail: err.Error() + "; the next mirror to it repairs that",
		})
	}
}

func (v *Verification) check(ctx context.Context, verifier *publish.Verifier, images []catalog.Image) error {
	problems, err := verifier.Check(ctx, images)
	v.Images += len(images)
	v.Problems = append(v.Problems, problems...)
	return err
}

// VerifyAvailable checks the very catalog that the available versions were read from, and the signatures of all that it leads to.
func (p *Project) VerifyAvailable(ctx context.Context, available *install.Available, key *sign.PublicKey) error {
	if !available.IsPublished() {
		return errors.New("signatures are those of what a registry has published, and the project's own bundles are not signed: give --registry")
	}
	place := registry.Place{Namespace: available.Origin}
	reader := publish.ReaderFor(p.Config, place.Namespace, p.Registry)
	found, err := reader.CatalogAt(ctx, available.CatalogDigest)
	if err != nil {
		return err
	}

	images := reader.All(found)
	verifier := publish.Verifier{Store: p.Registry, Place: place, Key: key}
	if err := verifier.Require(ctx, images); err != nil {
		return fmt.Errorf("nothing was installed, because %w", err)
	}
	p.Progress.Say(fmt.Sprintf("Verified the signatures of %s in %s", text.Count(len(images), "image"), place))
	return nil
}
