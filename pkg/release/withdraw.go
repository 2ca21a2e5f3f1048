package release

import (
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Withdrawing is what "withdraw" did or, in a dry run, would do.
type Withdrawing struct {
	Outcome
	Withdrawn []catalog.NextUpgrade `json:"withdrawn"`
	Restored  []version.Version     `json:"restored"`
	Catalog   *CatalogImage         `json:"catalog"`
}

// Withdraw takes builds out of the catalog, or puts them back. It changes nothing else, and needs no chart.
func (p *Project) Withdraw(ctx context.Context, request catalog.WithdrawRequest, rules RuleOptions, target Target) (*Withdrawing, error) {
	change, image, err := p.change(ctx, rules, target, func(before publish.Snapshot) (catalog.Change, error) {
		return p.planChange(ctx, before, request)
	})
	return &Withdrawing{
		Outcome:   Outcome{DryRun: target.DryRun, Warnings: list(change.Warnings), Notes: list(change.Notes)},
		Withdrawn: list(change.Withdrawn),
		Restored:  list(change.Restored.Versions()),
		Catalog:   image,
	}, err
}

func (p *Project) planChange(ctx context.Context, before publish.Snapshot, request catalog.WithdrawRequest) (catalog.Change, error) {
	state := before.Catalog.State
	named, pending, err := request.Pending(state)
	unchanged := catalog.Plan{Unchanged: true}
	switch {
	case err != nil:
		return catalog.Change{}, err
	case len(pending) == 0 && request.Undo:
		return catalog.Change{Plan: unchanged, Notes: []string{"In the catalog already: " + text.Span(named) + "."}}, nil
	case len(pending) == 0:
		return catalog.Change{Plan: unchanged, Notes: []string{"Withdrawn already: " + text.Span(named) + "."}}, nil
	case !request.Undo:
		builds := withUnofferedRebuilds(pending, before.Catalog)
		published := before.Reader.Own(before.Catalog).Tag
		return catalog.Withdraw(p.Config, state, catalog.Removal{Builds: builds, Reason: request.Reason, Strand: request.Strand, Published: published})
	}

	restored := catalog.Entries{}
	for _, v := range pending {
		restored[v], err = before.Reader.WithdrawnEntry(ctx, state, v)
		if err != nil {
			return catalog.Change{}, fmt.Errorf("putting %s back: %w", v, err)
		}
	}
	return catalog.Restore(p.Config, state, restored)
}

// withUnofferedRebuilds adds the later builds of the same charts that an interrupted run has left in the log.
// Whoever withdraws a version has not seen those, and this very run would be the one to offer them.
func withUnofferedRebuilds(builds []version.Version, before publish.Catalog) []version.Version {
	all := slices.Clone(builds)
	for _, later := range before.Entries.Versions() {
		supersedes := slices.ContainsFunc(builds, func(v version.Version) bool { return v.SupersededBy([]version.Version{later}) })
		if supersedes && before.Latest != "" && !slices.Contains(before.Offered, later) {
			all = append(all, later)
		}
	}
	return version.Sorted(all)
}
