package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// versionNamed reads the version out of a CSV's name, and reports whether that CSV belongs to the package.
func versionNamed(pkg, csvName string) (version.Version, bool) {
	v, err := version.Parse(strings.TrimLeft(strings.TrimPrefix(csvName, pkg), ".-"))
	return v, err == nil && v.CSVName(pkg) == csvName
}

// versionsOf returns a channel's versions, oldest first.
func versionsOf(c graph.Channel) (versions []version.Version) {
	for _, e := range c.Entries {
		if v, err := version.Parse(e.Label()); err == nil {
			versions = append(versions, v)
		}
	}
	return version.Sorted(versions)
}

func newestOf(c graph.Channel) (newest version.Version) {
	if versions := versionsOf(c); len(versions) > 0 {
		newest = versions[len(versions)-1]
	}
	return newest
}

// hops returns the versions to go through from the installed one, ending in the target.
func (p *plan) hops(from version.Version) ([]version.Version, error) {
	if p.target.Compare(from) < 0 {
		return nil, fmt.Errorf("%s is installed, and going down to %s could drop fields from stored objects", from, p.target)
	}
	entry := func(v version.Version) graph.Entry {
		return graph.Layout(p.Config.Package, []version.Version{v}).Channels[0].Entries[0]
	}
	// Only OLM v0 cannot be told where to stop.
	walker := p.channel.Walker(graph.V0)
	if p.Route != OLM {
		upToTarget := slices.DeleteFunc(slices.Clone(p.channel.Entries), func(e graph.Entry) bool { return e.Compare(entry(p.target)) > 0 })
		for i := range upToTarget {
			upToTarget[i].Deprecated = false // each hop is asked for by name
		}
		walker = graph.Channel{Entries: upToTarget}.Walker(graph.V1)
	}
	var hops []version.Version
	for at := from; at != p.target; {
		next, moves := walker.Next(entry(at))
		to, known := versionNamed(p.Config.Package, next.Name)
		switch {
		case !moves || !known || to.Compare(at) <= 0:
			return nil, fmt.Errorf("channel %s has no way from %s to %s; channel %s has every minor", p.channel.Name, at, p.target, graph.Stable)
		case to.Compare(p.target) > 0:
			return nil, fmt.Errorf("in channel %s, OLM goes from %s straight to %s, past %s. Ask for that version, or stay in one minor with --channel %s-v%s",
				p.channel.Name, at, to, p.target, graph.Stable, p.target.Line())
		}
		// A published catalog has been checked for this. A project may have vendored any versions at all.
		if _, waiting := graph.Admit([]version.Version{to}, []version.Version{at}, p.Config.Catalog.AcceptGaps); p.offer.CatalogDigest == "" && len(waiting) > 0 {
			return nil, fmt.Errorf("%s lacks %s, which lies between %s and %s: vendor it, or give --registry", p.offer.Origin, waiting[0].Missing, at, to)
		}
		hops, at = append(hops, to), to
	}
	return hops, nil
}
