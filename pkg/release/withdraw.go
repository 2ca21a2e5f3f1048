package release

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release/attest"
	"github.com/agones-operator/agones-olm/pkg/release/integrity"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/publish"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/store"
	"github.com/agones-operator/agones-olm/pkg/release/verify"
	"github.com/agones-operator/agones-olm/pkg/release/withdraw"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Withdrawing is what "withdraw" did or, in a dry run, would do.
type Withdrawing struct {
	Outcome
	Withdrawn []withdraw.Way    `json:"withdrawn"`
	Restored  []version.Version `json:"restored"`
	Catalog   *CatalogImage     `json:"catalog"`
}

// Withdraw takes builds out of the catalog, or puts them back. It changes nothing else, and needs no chart.
func (p *Project) Withdraw(ctx context.Context, request withdraw.Request, options Options) (*Withdrawing, error) {
	for attempt := 1; ; attempt++ {
		report := &Withdrawing{Outcome: NewOutcome(options.DryRun), Withdrawn: []withdraw.Way{}, Restored: []version.Version{}}
		err := p.withdrawOnce(ctx, request, options, report)
		if !errors.Is(err, publish.ErrRaced) || attempt == attempts {
			return report, err
		}
		p.Progress.Say(fmt.Sprintf("Starting again, to keep its work: %v", err))
	}
}

func (p *Project) withdrawOnce(ctx context.Context, request withdraw.Request, options Options, report *Withdrawing) error {
	reader, found, err := p.existing(ctx, store.Place{Namespace: options.Registry})
	if err != nil {
		return err
	}
	before := published.Snapshot{Catalog: found, Reader: reader}
	if err := mayBuildOn(ctx, before, options); err != nil {
		return err
	}

	change, err := withdraw.Plan(ctx, p.Config, before, request)
	if err != nil {
		return err
	}
	report.Notes = append(report.Notes, change.Notes...)
	if change.Empty() {
		report.Catalog = new(describeCatalog(reader, found))
		return nil
	}

	change.Record.SignedBy = options.signedBy()
	if err := mayReplace(ctx, before, options, &report.Warnings); err != nil {
		return err
	}
	if err := p.checkChange(ctx, before, change, options); err != nil {
		return err
	}

	next := &CatalogImage{Image: reader.Repos.Latest(), Head: change.Head(), Updated: true, SignedBy: change.Record.SignedBy}
	if !options.DryRun {
		next.Digest, err = p.pushChange(ctx, before, change, options)
		if err != nil {
			return err
		}
		next.Permanent = reader.Repos.Permanent(change.Newest(), next.Digest)
	}

	report.Catalog = next
	report.Withdrawn = append(report.Withdrawn, change.Withdrawn...)
	report.Restored = append(report.Restored, change.Restored.Versions()...)
	report.Warnings = append(report.Warnings, change.Warnings...)
	return nil
}

// checkChange holds the new catalog and its new edges to the rules of a release.
func (p *Project) checkChange(ctx context.Context, before published.Snapshot, change withdraw.Change, options Options) error {
	checker := integrity.Checker{Store: before.Reader.Client, Place: store.Place{Namespace: options.Registry}}
	if err := checker.Require(ctx, before.Reader.Builds(change.Restored)); err != nil {
		return err
	}
	rules, err := p.rules(options)
	if err != nil {
		return err
	}

	was := before.Catalog.Entries.Versions()
	before.Catalog.Entries = change.Entries
	findings, err := verify.Admitter{Config: p.Config, Gate: rules, Before: before}.Rearranged(ctx, was, change.Entries.Versions())
	if err == nil {
		findings, err = rules.Catalog(before.Reader.Repos.Latest(), change.ToCheck, lint.Report{})
	}

	if _, refused := errors.AsType[verify.Refusal](err); refused {
		var listed strings.Builder
		err = errors.Join(err, findings.Write(&listed, "text"))
		return fmt.Errorf("%w:\n%s", err, strings.TrimSpace(listed.String()))
	}
	return err
}

func (p *Project) pushChange(ctx context.Context, before published.Snapshot, change withdraw.Change, options Options) (digest string, err error) {
	charts, err := source.Open(p.Dir, p.Config)
	if err != nil {
		return "", err
	}
	// They may have been withdrawn before anything was signed. The signed catalog's record has their digests.
	if _, err := signAll(ctx, p.signer(options, attest.Vouched, charts), p.Registry, before.Reader.Builds(change.Restored)); err != nil {
		return "", err
	}

	err = withLayers(func(layers oci.Packer) error {
		digest, err = p.pushRevised(ctx, before, change.Plan, layers, p.target(before.Reader, options, charts))
		return err
	})
	return digest, err
}

func (p *Project) pushRevised(ctx context.Context, before published.Snapshot, planned plan.Plan, layers oci.Packer, target publish.Registry) (string, error) {
	earlier, err := store.Open(ctx, p.Registry, before.Reader.Own(before.Catalog).Reference)
	if err != nil {
		return "", err
	}
	artifact, err := planned.Repack(layers, earlier)
	if err != nil {
		return "", err
	}
	digest, err := artifact.Digest()
	if err != nil {
		return "", err
	}
	return digest.String(), target.Push(ctx, planned, artifact, before.Catalog.Latest)
}
