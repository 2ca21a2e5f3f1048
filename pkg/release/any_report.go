package release

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Editing is what "add" or "promote", or "withdraw" with a catalog, did or would do.
type Editing struct {
	Outcome
	Bundles []EditedBundle `json:"bundles"`
	// Catalog is nil for a folder, which has the Files that changed.
	Catalog *CatalogImage `json:"catalog"`
	Files   []string      `json:"files"`
}

// Action is what became of a bundle.
type Action string

// The actions.
const (
	Added     Action = "added"
	Promoted  Action = "promoted"
	Withdrawn Action = "withdrawn"
	Restored  Action = "restored"
	Unchanged Action = "unchanged"
)

// EditedBundle is a bundle that a command has named, as it ends up.
type EditedBundle struct {
	Package  string  `json:"package"`
	Name     string  `json:"name"`
	Image    string  `json:"image"`
	Action   Action  `json:"action"`
	Channels []Place `json:"channels"`
}

// Place is a bundle's entry in a channel.
type Place struct {
	Channel   string   `json:"channel"`
	Replaces  string   `json:"replaces"`
	Skips     []string `json:"skips"`
	SkipRange string   `json:"skipRange"`
	// Next is the bundle that OLM v0 moves on to, or empty.
	Next string `json:"next"`
}

func newEditing(dryRun bool) *Editing {
	return &Editing{Outcome: NewOutcome(dryRun), Bundles: []EditedBundle{}, Files: []string{}}
}

func (e *Editing) changesAny() bool {
	return slices.ContainsFunc(e.Bundles, func(b EditedBundle) bool { return b.Action != Unchanged })
}

func placesOf(p graph.Package, name string) []Place {
	places := []Place{}
	for _, c := range p.Channels {
		if i := slices.IndexFunc(c.Entries, func(e graph.Entry) bool { return e.Name == name }); i >= 0 {
			e := c.Entries[i]
			next, _ := c.Walker(graph.V0).Next(e)
			places = append(places, Place{Channel: c.Name, Replaces: e.Replaces, Skips: list(e.Skips), SkipRange: e.SkipRange, Next: next.Name})
		}
	}
	return places
}

// describe notes what became of a bundle. A folder may have the package twice, and then a change of either counts.
func (e *Editing) describe(p *fbc.Package, name string) {
	b, _ := p.Bundle(name)
	edited := EditedBundle{Package: p.Name, Name: name, Image: b.Image, Channels: placesOf(p.Package, name)}
	before := placesOf(p.Before, name)

	switch gone, isGone := p.Withdrawal(name); {
	case len(before) == len(edited.Channels):
		edited.Action = Unchanged
	case isGone:
		edited.Action, edited.Image, edited.Channels = Withdrawn, gone.Bundle.Image, waysOut(p, name)
	case len(before) > 0:
		edited.Action = Promoted
	default:
		edited.Action = Added
	}

	i := slices.IndexFunc(e.Bundles, func(other EditedBundle) bool { return other.Package == p.Name && other.Name == name })
	if i < 0 {
		e.Bundles = append(e.Bundles, edited)
	} else if e.Bundles[i].Action == Unchanged {
		e.Bundles[i] = edited
	}
}

// waysOut says where the clusters on a withdrawn bundle go, in each channel that had it.
func waysOut(p *fbc.Package, name string) []Place {
	gone, _ := p.Before.Entry(name)
	places := placesOf(p.Before, name)
	for i := range places {
		channel, _ := p.Channel(places[i].Channel) // one that is gone leads nowhere
		next, _ := channel.Walker(graph.V0).Next(gone)
		places[i].Next = next.Name
	}
	return places
}
