package install

import (
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// upgrade is a move from the installed version to another, within one channel.
type upgrade struct {
	Channel  graph.Channel
	From, To version.Version
	// ByOLMv0 is true if OLM v0 picks each hop. It alone cannot be told where to stop.
	ByOLMv0 bool
}

// Hops returns the versions to go through, ending in the target. There are none if that is installed already.
func (u upgrade) Hops(cfg *config.Config, available *Available) ([]version.Version, error) {
	if u.To.Compare(u.From) < 0 {
		return nil, fmt.Errorf("%s is installed, and going down to %s could drop fields from stored objects", u.From, u.To)
	}

	walker := u.walker(cfg.Package)
	var hops []version.Version
	for at := u.From; at != u.To; {
		next, err := u.hopFrom(at, walker, cfg.Package)
		if err != nil {
			return nil, err
		}

		// A published catalog has been checked for gaps. A project may have vendored any versions at all.
		_, waiting := graph.Releasable([]version.Version{next}, []version.Version{at}, cfg.Catalog.AcceptGaps)
		if !available.IsPublished() && len(waiting) > 0 {
			return nil, fmt.Errorf("%s lacks %s, which lies between %s and %s: vendor it, or give --registry",
				available.Origin, waiting[0].Missing, at, next)
		}

		hops = append(hops, next)
		at = next
	}
	return hops, nil
}

func (u upgrade) walker(pkg string) *graph.Walker {
	if u.ByOLMv0 {
		return u.Channel.Walker(graph.V0)
	}

	target := entryOf(pkg, u.To)
	var upToTarget graph.Channel
	for _, entry := range u.Channel.Entries {
		if entry.Compare(target) <= 0 {
			entry.Deprecated = false // each hop is asked for by name
			upToTarget.Entries = append(upToTarget.Entries, entry)
		}
	}
	return upToTarget.Walker(graph.V1)
}

func (u upgrade) hopFrom(at version.Version, walker *graph.Walker, pkg string) (version.Version, error) {
	entry, moves := walker.Next(entryOf(pkg, at))
	next, known := version.OfCSV(pkg, entry.Name)

	if !moves || !known || next.Compare(at) <= 0 {
		return version.Version{}, fmt.Errorf("channel %s has no way from %s to %s; channel %s has every minor",
			u.Channel.Name, at, u.To, graph.Stable)
	}
	if next.Compare(u.To) > 0 {
		return version.Version{}, fmt.Errorf("in channel %s, OLM goes from %s straight to %s, past %s. "+
			"Ask for that version, or stay in one minor with --channel %s-v%s",
			u.Channel.Name, at, next, u.To, graph.Stable, u.To.Line())
	}
	return next, nil
}

// entryOf returns a version as the graph would name it, whether or not the channel has it.
func entryOf(pkg string, v version.Version) graph.Entry {
	alone := graph.Layout(pkg, []version.Version{v})
	return alone.Channels[0].Entries[0]
}
