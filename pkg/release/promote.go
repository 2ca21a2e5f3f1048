package release

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Promote puts a published version into one more channel. It builds no image but the catalog's.
func (p *Project) Promote(ctx context.Context, v version.Version, channel string, rules RuleOptions, target Target) (*Editing, error) {
	change, image, err := p.change(ctx, rules, target, func(before publish.Snapshot) (catalog.Change, error) {
		return catalog.Promote(before.Catalog.State, v, channel)
	})

	report := newEditing(target.DryRun)
	report.Notes, report.Catalog = list(change.Notes), image
	for _, build := range change.Promoted {
		name := build.CSVName(p.Config.Package)
		report.Bundles = append(report.Bundles, EditedBundle{
			Package: p.Config.Package, Name: name, Image: change.Entries[build].Image(), Action: Promoted, Channels: placesOf(change.Graph, name),
		})
	}
	return report, err
}
