package validate

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// CheckedEdge is what the rules made of an edge.
type CheckedEdge struct {
	graph.Edge
	Report lint.Report
	Err    error
}

// Edges takes edges in the order that package graph gives them, and passes over those of which an end is not known.
func (v Validator) Edges(ctx context.Context, edges []graph.Edge, summaries map[version.Version]*bundle.Summary) ([]CheckedEdge, error) {
	if v.Checker == nil {
		return nil, nil
	}

	var checked []CheckedEdge
	var pairs []lint.Edge
	for _, edge := range edges {
		if from, to := summaries[edge.From], summaries[edge.To]; from != nil && to != nil {
			checked = append(checked, CheckedEdge{Edge: edge})
			pairs = append(pairs, lint.Edge{From: from, To: to})
		}
	}

	reports, err := v.Checker.Edges(ctx, pairs)
	for i, report := range reports {
		checked[i].Report, checked[i].Err = v.judge(report)
	}
	return checked, err
}

// Findings joins the reports of the edges.
func Findings(edges []CheckedEdge) lint.Report {
	var reports []lint.Report
	for _, edge := range edges {
		reports = append(reports, edge.Report)
	}
	return lint.Merge(reports...)
}
