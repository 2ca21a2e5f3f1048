package catalog

import (
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Revise plans a published catalog with other entries and another record. It needs no config, and so cannot lose
// what a config that is not at hand has put there.
func Revise(before State, entries Entries, next Record) (Plan, error) {
	listing, err := before.Listing()
	if err != nil {
		return Plan{}, err
	}
	listing.History = next.History()
	for _, v := range before.Record.History().Withdrawn {
		if message := before.Record.Withdrawn[v].Deprecation; message != "" {
			listing.Deprecations = append(listing.Deprecations, config.Deprecation{Version: &v, Message: message})
		}
	}

	p := Plan{State: State{Entries: entries, Record: next, Rest: before.Rest}}
	_, err = p.compose(listing, before.Entries)
	return p, err
}

// compose fills in all that follows from the entries and the listing.
func (p *Plan) compose(listing Listing, published Entries) (*Catalog, error) {
	content, err := Compose(listing, p.Entries)
	if err != nil {
		return nil, err
	}
	p.Graph = content.Graph
	p.YAML, err = content.YAML()
	if err != nil {
		return nil, err
	}

	checked := content
	if len(listing.Withdrawn) > 0 && hasSkips(p.Graph) {
		listing.Withdrawn = nil
		checked, err = Compose(listing, p.Entries)
		if err != nil {
			return nil, fmt.Errorf("without the edges from withdrawn builds: %w", err)
		}
	}
	p.ToCheck, err = checked.Abridged(published)
	return content, err
}

func hasSkips(p graph.Package) bool {
	return slices.ContainsFunc(p.Channels, func(c graph.Channel) bool {
		return slices.ContainsFunc(c.Entries, func(e graph.Entry) bool { return len(e.Skips) > 0 })
	})
}
