package catalog

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// compare says how the planned catalog differs from the one before, apart from the builds that it adds.
func (p *Plan) compare(before State, now declcfg.DeclarativeConfig) error {
	was, err := loadWithoutEntries(before.YAML)
	if err != nil {
		return err
	}
	change := func(format string, args ...any) { p.Changes = append(p.Changes, fmt.Sprintf(format, args...)) }

	for _, v := range version.Sorted(slices.Collect(maps.Keys(p.Record.Channels))) {
		if !before.knowsChart(v) {
			change("%s goes only to the channel %s, until it is promoted.", v, p.Record.Channels[v][0])
		}
	}

	earlier, later := DeprecationsIn(*was), DeprecationsIn(now)
	for _, entry := range later {
		if !slices.Contains(earlier, entry) {
			change("%s is deprecated: %s", entry.Reference.Name, entry.Message)
		}
	}
	for _, entry := range earlier {
		if !slices.ContainsFunc(later, func(other declcfg.DeprecationEntry) bool { return other.Reference == entry.Reference }) {
			p.Revived = append(p.Revived, entry.Reference.Name)
		}
	}
	if len(was.Packages) == 0 {
		return nil
	}

	if was.Packages[0].Description != now.Packages[0].Description || !reflect.DeepEqual(was.Packages[0].Icon, now.Packages[0].Icon) {
		change("The package has another description or icon.")
	}
	reformed := slices.DeleteFunc(before.Entries.Versions(), func(v version.Version) bool { return bytes.Equal(before.Entries[v].text, p.Entries[v].text) })
	if len(reformed) > 0 {
		change("The entries of %s take the form that catalog.bundleObjects asks for.", text.Span(reformed))
	}
	if p.Record.Base != before.Record.Base {
		change("The catalog is built on %s.", p.Record.Base)
	}
	for _, platform := range p.Record.Platforms {
		if !slices.Contains(before.Record.Platforms, platform) {
			change("The catalog is also built for %s.", platform)
		}
	}
	return nil
}

// DeprecationsIn returns the entries of all its deprecation blobs.
func DeprecationsIn(content declcfg.DeclarativeConfig) []declcfg.DeprecationEntry {
	var entries []declcfg.DeprecationEntry
	for _, blob := range content.Deprecations {
		entries = append(entries, blob.Entries...)
	}
	return entries
}
