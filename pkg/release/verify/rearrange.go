package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Rearranged checks the edges that a catalog gains when it holds other published builds than it did.
// Before must have an entry for each of them.
func (a Admitter) Rearranged(ctx context.Context, was, now []version.Version) (lint.Report, error) {
	old := EdgesOf(a.Config.Package, was)
	edges := slices.DeleteFunc(EdgesOf(a.Config.Package, now), func(e Edge) bool { return slices.Contains(old, e) })

	ends, gone, err := a.pullEnds(ctx, edges)
	if err != nil {
		return lint.Report{}, err
	}
	if len(gone) > 0 {
		return lint.Report{}, fmt.Errorf("the new upgrades cannot be checked while the bundle of %s is missing", gone[0])
	}

	verdicts, err := CheckEdges(ctx, a.Gate, edges, ends)
	if err != nil {
		return lint.Report{}, err
	}
	for _, verdict := range verdicts {
		if verdict.Err != nil {
			return verdict.Report, fmt.Errorf("clusters would upgrade from %s to %s, and %w", verdict.From, verdict.To, verdict.Err)
		}
	}
	return Findings(verdicts), nil
}
