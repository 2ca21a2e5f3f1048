package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// AdditionRule is the name of the rule that only an Addition has.
const AdditionRule = "bundle-joins"

// Addition is a bundle beside the package that it is to join.
type Addition struct {
	Bundle *CheckedBundle
	// Published is the package as the catalog has it, or nil.
	Published *load.Package
	// Before is its graph with the bundles that were added earlier, and After has this one too.
	Before, After graph.Package
	// Ends has the bundles at the ends of the Upgrades by name. Missing says why each of the others cannot be had.
	Ends    map[string]*CheckedBundle
	Missing map[string]error
}

// Additions returns one for each bundle. Like the command add, it takes the lowest version first.
func Additions(c *load.Catalog, bundles []*CheckedBundle) []*Addition {
	bundles = slices.SortedStableFunc(slices.Values(bundles), func(a, b *CheckedBundle) int { return a.csv.Compare(b.csv.Entry) })

	ends, missing := map[string]*CheckedBundle{}, map[string]error{}
	graphs := map[string]graph.Package{}

	var all []*Addition
	for _, b := range bundles {
		published := c.Package(b.pkg)
		before, started := graphs[b.pkg]
		if !started {
			before = graphOf(published)
		}
		graphs[b.pkg] = before.Add(b.csv.Entry, b.channels, nil)
		ends[b.csv.Name] = b
		all = append(all, &Addition{Bundle: b, Published: published, Before: before, After: graphs[b.pkg], Ends: ends, Missing: missing})
	}
	return all
}

// graphOf is empty for a package that the catalog lacks, or does not declare.
func graphOf(p *load.Package) graph.Package {
	if p == nil || len(p.Declarations) == 0 {
		return graph.Package{}
	}
	config := p.Config()
	return catalog.Graph(&config)[0]
}

// Origin is the start of the bundle's CSV.
func (a *Addition) Origin() finding.Place { return a.Bundle.origin }

// Usable is true, since only a bundle that was read is added.
func (a *Addition) Usable() bool { return true }

// Target is the bundle's name in reports.
func (a *Addition) Target() string { return a.Bundle.name }

// ObjectAt is always the CSV.
func (a *Addition) ObjectAt(finding.Place) string {
	return "ClusterServiceVersion/" + a.Bundle.csv.Name
}

// Upgrades are the new ones that are worth comparing.
func (a *Addition) Upgrades() []graph.Upgrade { return a.After.UpgradesSince(a.Before) }

// Describe has a line for each channel that gains the bundle.
func (a *Addition) Describe() []string {
	name := a.Bundle.csv.Name

	var lines []string
	for _, c := range a.After.Channels {
		was, _ := a.Before.Channel(c.Name) // a new channel was empty
		i := slices.IndexFunc(c.Entries, func(e graph.Entry) bool { return e.Name == name })
		if i >= 0 && !was.Has(name) {
			lines = append(lines, fmt.Sprintf("%s would join the channel %s%s.", name, c.Name, describeEdges(c.Entries[i])))
		}
	}
	if _, known := a.Before.Entry(name); known && len(lines) == 0 {
		return []string{name + " is in the catalog already."}
	}
	return lines
}

func describeEdges(e graph.Entry) string {
	var edges []string
	if e.Replaces != "" {
		edges = append(edges, "replace "+e.Replaces)
	}
	if len(e.Skips) > 0 {
		edges = append(edges, "skip "+strings.Join(e.Skips, ", "))
	}
	if e.SkipRange != "" {
		edges = append(edges, "skip the range "+e.SkipRange)
	}
	return strings.Join(append([]string{""}, edges...), ", and ")
}

func checkAddition(a *Addition) []finding.Finding {
	b := a.Bundle
	found := a.clashes()
	if len(b.channels) == 0 {
		found = append(found, b.origin.Errorf("the annotations of %s name no channel to add it to", b.csv.Name).
			WithRemedy("Set %s in metadata/annotations.yaml.", load.ChannelsKey))
	}
	if err := a.After.KeepsPaths(a.Before); err != nil {
		found = append(found, b.origin.Errorf("with %s added, %v", b.csv.Name, err))
	}

	for _, u := range a.Upgrades() {
		for _, end := range []string{u.From.Name, u.To.Name} {
			if err := a.Missing[end]; err != nil {
				found = append(found, b.origin.Warnf("the upgrade from %s to %s is not checked, because %s cannot be had: %v", u.From.Name, u.To.Name, end, err).
					WithRemedy("Log in to its registry, or name its folder as a further target."))
			}
		}
	}
	return found
}

// clashes finds a name or a version that the catalog has for something else.
func (a *Addition) clashes() []finding.Finding {
	if a.Published == nil {
		return nil
	}
	const remedy = "Release the change as a new version: clusters that have this one would never get it."
	b := a.Bundle

	var found []finding.Finding
	for i, blob := range a.Published.Bundles {
		name, properties := blob.Value.Name, a.Published.Properties[i]
		release, hasVersion := a.Published.Releases[name]

		switch {
		case name != b.csv.Name && hasVersion && release.Label() == b.csv.Label():
			found = append(found, b.origin.Errorf("the catalog has the version %s already, as %s", release.Label(), name).WithRemedy(remedy))
		case name == b.csv.Name && properties != nil && len(properties.Packages) == 1:
			entry := bundleBlob{Blob: blob, properties: properties, declared: properties.Packages[0]}
			for _, difference := range slices.DeleteFunc(compareWithBundles(entry, []*CheckedBundle{b}), isWarning) {
				found = append(found, b.origin.Errorf("the catalog's %s", difference.Message).WithRemedy(remedy))
			}
		}
	}
	return found
}

func isWarning(f finding.Finding) bool { return !finding.IsError(f) }

func (a *Addition) edges() []offeredEdge {
	var edges []offeredEdge
	for _, u := range a.Upgrades() {
		if from, to := a.Ends[u.From.Name], a.Ends[u.To.Name]; from != nil && to != nil {
			edges = append(edges, offeredEdge{from: from.end, to: to.end, at: a.Origin()})
		}
	}
	return edges
}
