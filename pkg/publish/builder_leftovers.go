package publish

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/project"
)

// adoptOperator makes the bundle for an operator that is tagged already.
func (b Builder) adoptOperator(ctx context.Context, s *project.Source, today catalog.Fingerprints) (Build, error) {
	tagged, err := b.Adopter.Operator(ctx, s.Version)
	if err != nil {
		return Build{}, err
	}
	shipped, err := b.withOperands(ctx, s)
	if err != nil {
		return Build{}, err
	}

	operatorImage := Packed{Tag: b.Adopter.Reader.Repos.OperatorTag(s.Version), Reference: tagged.Reference, Platforms: tagged.Platforms}
	if holdsChart(tagged, shipped) {
		return b.packBundle(shipped, operatorImage, today)
	}

	refitted, err := b.Adopter.Refit(ctx, shipped, tagged)
	if err != nil {
		return Build{}, err
	}
	return b.packBundle(refitted, operatorImage, catalog.OtherFingerprints())
}

// adoptBoth takes a version whose two images are tagged already. Today's fingerprints hold only if it would make the same.
func (b Builder) adoptBoth(ctx context.Context, s *project.Source, today catalog.Fingerprints) (Build, error) {
	pair, err := b.Adopter.Pair(ctx, s.Version)
	if err != nil {
		return Build{}, err
	}
	if !b.wouldMake(ctx, s, pair) {
		today = catalog.OtherFingerprints()
	}
	return b.Adopter.buildOf(ctx, s.Version, pair, today)
}

// wouldMake says no where today's operands cannot be pinned. That need not stop a version whose images exist.
func (b Builder) wouldMake(ctx context.Context, s *project.Source, pair Pair) bool {
	shipped, err := b.Pins.Apply(ctx, s)
	if err != nil || !holdsChart(pair.Operator, shipped) {
		return false
	}
	shipped, err = project.WithOperator(shipped, pair.Operator.Reference, pair.Operator.Platforms...)
	return err == nil && len(shipped.Bundle.Files.Changes(pair.Bundle.Files)) == 0
}

func holdsChart(operatorImage Pulled, s *project.Source) bool {
	return len(s.Chart.Changes(operator.Chart(operatorImage.Files, s.Config))) == 0
}
