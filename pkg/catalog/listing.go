package catalog

import (
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Listing is all that a catalog is made from, apart from its entries.
type Listing struct {
	// Deprecations are those that somebody asked for. A build that has a rebuild is deprecated without that.
	Deprecations []config.Deprecation
	History

	blob declcfg.Package
}

// History is what has happened to builds since they were published.
type History struct {
	// Reasons says why each rebuild was made, where that is known.
	Reasons map[version.Version]string
	// Withdrawn builds have no entry, but clusters may still run them.
	Withdrawn []version.Version
	// Operators, OldRuntimes and Channels are the Record's.
	Operators   map[version.Version]int
	OldRuntimes []version.Version
	Channels    graph.Placement
}

// ListingOf returns what the config asks for.
func ListingOf(cfg *config.Config, history History) Listing {
	return Listing{Deprecations: cfg.Catalog.Deprecations, History: history, blob: declcfg.Package{
		Schema:      declcfg.SchemaPackage,
		Name:        cfg.Package,
		Description: cfg.CSV.Summary,
		Icon:        &declcfg.Icon{Data: cfg.CSV.Icon.Data, MediaType: cfg.CSV.Icon.ImageType()},
	}}
}

// ReadListing takes the listing back out of a catalog that this tool wrote with those entries and that history.
// So a catalog can be changed without the config that it was made with.
func ReadListing(data []byte, entries Entries, history History) (Listing, error) {
	content, err := loadWithoutEntries(data)
	if err != nil {
		return Listing{}, err
	}
	if len(content.Packages) != 1 {
		return Listing{}, fmt.Errorf("its %s has %d packages, not one", FileName, len(content.Packages))
	}

	l := Listing{History: history, blob: content.Packages[0]}
	named := map[string]version.Version{}
	for v := range entries {
		named[v.CSVName(l.blob.Name)] = v
	}
	automatic := history.superseded(entries.Versions())

	for _, blob := range content.Deprecations {
		for _, e := range blob.Entries {
			switch v, isBuild := named[e.Reference.Name]; {
			case !isBuild:
				l.Deprecations = append(l.Deprecations, config.Deprecation{Channel: e.Reference.Name, Message: e.Message})
			case e.Message != automatic[v]:
				l.Deprecations = append(l.Deprecations, config.Deprecation{Version: &v, Message: e.Message})
			}
		}
	}
	return l, nil
}

// Deprecated returns the message of each of the versions that is deprecated.
func (l Listing) Deprecated(versions []version.Version) map[version.Version]string {
	messages := l.superseded(versions)
	for _, d := range l.Deprecations {
		if d.Version != nil && slices.Contains(versions, *d.Version) {
			messages[*d.Version] = d.Message
		}
	}
	return messages
}

// superseded has a message for each build that has a later one. Under OLM v1 the two would tie, and a cluster flip between them.
func (h History) superseded(versions []version.Version) map[version.Version]string {
	messages := map[version.Version]string{}
	sorted := version.Sorted(versions)
	for i := 1; i < len(sorted); i++ {
		old, rebuild := sorted[i-1], sorted[i]
		if old.Upstream() != rebuild.Upstream() {
			continue
		}

		messages[old] = fmt.Sprintf("Superseded by %s.", rebuild)
		if reason := h.Reasons[rebuild]; reason != "" {
			messages[old] = fmt.Sprintf("Superseded by %s: %s", rebuild, reason)
		}
	}
	return messages
}
