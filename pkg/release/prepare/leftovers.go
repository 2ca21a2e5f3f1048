package prepare

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/release/adopt"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/verify"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// adoptOperator makes the bundle for an operator that is tagged already.
func (m Maker) adoptOperator(ctx context.Context, s *source.Source, today record.Build) (Candidate, error) {
	adopted, err := m.Adopter.Operator(ctx, s.Version)
	if err != nil {
		return Candidate{}, err
	}
	shipped, err := m.withOperands(ctx, s)
	if err != nil {
		return Candidate{}, err
	}

	operatorImage := pack.Image{Tag: m.Adopter.Reader.Repos.OperatorTag(s.Version), Reference: adopted.Reference, Platforms: adopted.Platforms}
	if holdsChart(adopted, shipped) {
		return m.packBundle(shipped, operatorImage, today)
	}

	refitted, err := m.Adopter.Refit(ctx, shipped, adopted)
	if err != nil {
		return Candidate{}, err
	}
	return m.packBundle(refitted, operatorImage, record.Other())
}

// adoptBoth takes a version whose two images are tagged already. Today's fingerprints hold only if it would make the same.
func (m Maker) adoptBoth(ctx context.Context, s *source.Source, today record.Build) (Candidate, error) {
	pair, err := m.Adopter.Pair(ctx, s.Version)
	if err != nil {
		return Candidate{}, err
	}
	if !m.wouldMake(ctx, s, pair) {
		today = record.Other()
	}
	return candidateOf(ctx, m.Adopter, s.Version, pair, today)
}

// wouldMake says no where today's operands cannot be pinned. That need not stop a version whose images exist.
func (m Maker) wouldMake(ctx context.Context, s *source.Source, pair adopt.Pair) bool {
	shipped, err := m.Operands.Apply(ctx, s)
	if err != nil || !holdsChart(pair.Operator, shipped) {
		return false
	}
	shipped, err = source.WithOperator(shipped, pair.Operator.Reference, pair.Operator.Platforms...)
	return err == nil && len(shipped.Bundle.Files.Changes(pair.Bundle.Files)) == 0
}

func holdsChart(operatorImage published.Image, s *source.Source) bool {
	return len(s.Chart.Changes(operator.Chart(operatorImage.Files, s.Config))) == 0
}

// Stray adopts a version that this project did not make, so nothing is known of its inputs.
func Stray(ctx context.Context, adopter adopt.Adopter, v version.Version) (Candidate, error) {
	pair, err := adopter.Pair(ctx, v)
	if err != nil {
		return Candidate{}, err
	}
	return candidateOf(ctx, adopter, v, pair, record.Build{})
}

func candidateOf(ctx context.Context, adopter adopt.Adopter, v version.Version, pair adopt.Pair, fingerprints record.Build) (Candidate, error) {
	end, err := verify.EndOfImages(ctx, adopter.Config, v, pair.Bundle, pair.Operator)
	if err != nil {
		return Candidate{}, err
	}

	names := adopter.Reader.Repos
	build := pack.Build{
		Version:  v,
		Operator: pack.Image{Tag: names.OperatorTag(v), Reference: pair.Operator.Reference},
		Bundle:   pack.Image{Tag: names.BundleTag(v), Reference: pair.Bundle.Reference},
		Entry:    pair.Entry,
		Record:   fingerprints,
		Adopted:  true,
	}
	return Candidate{Build: build, End: end}, nil
}
