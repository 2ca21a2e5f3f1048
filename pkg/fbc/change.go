package fbc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Withdrawal is a bundle that was taken out of the catalog, with all that it takes to put it back.
type Withdrawal struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	// Bundle is absent where a mirror knows only of the withdrawal.
	Bundle *declcfg.Bundle `json:"bundle,omitempty"`
	// Entries has its place in each channel.
	Entries     map[string]declcfg.ChannelEntry `json:"entries,omitempty"`
	Deprecation string                          `json:"deprecation,omitempty"`
}

// entry returns the bundle with its edges in a channel.
func (w Withdrawal) entry(channel string) graph.Entry {
	listed := w.Entries[channel]
	listed.Name = w.Name
	alone := catalog.Graph(&declcfg.DeclarativeConfig{
		Packages: []declcfg.Package{{Name: w.Bundle.Package}},
		Channels: []declcfg.Channel{{Package: w.Bundle.Package, Entries: []declcfg.ChannelEntry{listed}}},
		Bundles:  []declcfg.Bundle{*w.Bundle},
	})
	return alone[0].Channels[0].Entries[0]
}

// Withdrawal returns that of a bundle.
func (h History) Withdrawal(name string) (Withdrawal, bool) {
	i := slices.IndexFunc(h.Withdrawn, func(w Withdrawal) bool { return w.Name == name })
	if i < 0 {
		return Withdrawal{}, false
	}
	return h.Withdrawn[i], true
}

func (h History) withdrawnEntries() []graph.Entry {
	var entries []graph.Entry
	for _, w := range h.Withdrawn {
		if w.Bundle != nil {
			entries = append(entries, w.entry(""))
		}
	}
	return entries
}

// Add puts a bundle into channels. One that is new gets objects if they are asked for, or if the package's newest has them.
// As with "opm index add", the newest bundle's annotations choose the default channel.
func (p *Package) Add(r *Rendered, image string, channels []string, withObjects bool) error {
	if err := p.mayOffer(r.Entry.Name); err != nil {
		return err
	}
	if len(channels) == 0 {
		return fmt.Errorf("the annotations of %s name no channel: give --channel", r.Entry.Name)
	}

	if _, known := p.Bundle(r.Entry.Name); !known {
		newest := p.newest()
		last, _ := p.Bundle(newest.Name)
		p.Bundles = append(p.Bundles, Bundle{Bundle: r.Blob(image, withObjects || catalog.HasObjects(last.Bundle)), isNew: true})
		if r.Entry.Compare(newest) >= 0 && slices.Contains(channels, r.DefaultChannel) {
			p.DefaultChannel = r.DefaultChannel
		}
		p.icon = cmp.Or(r.icon(), p.icon)
	}
	p.DefaultChannel = cmp.Or(p.DefaultChannel, channels[0])
	p.Package = p.Package.Add(r.Entry, channels, p.withdrawnEntries())
	return nil
}

// offered returns an entry of each bundle in a channel, oldest first.
func (p *Package) offered() []graph.Entry {
	byName := map[string]graph.Entry{}
	for _, c := range p.Channels {
		for _, e := range c.Entries {
			byName[e.Name] = e
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b graph.Entry) int { return cmp.Or(a.Compare(b), cmp.Compare(a.Name, b.Name)) })
}

// Known adds to those the withdrawn bundles whose version is known.
func (p *Package) Known() []graph.Entry {
	return slices.SortedStableFunc(slices.Values(append(p.offered(), p.withdrawnEntries()...)), graph.Entry.Compare)
}

func (p *Package) newest() graph.Entry {
	if offered := p.offered(); len(offered) > 0 {
		return offered[len(offered)-1]
	}
	return graph.Entry{}
}

func (p *Package) mayOffer(name string) error {
	if p.Mirrored {
		return fmt.Errorf("%s is a mirror here, and its next copy would undo that: make the change in the source", p.Name)
	}
	if gone, found := p.Withdrawal(name); found {
		return fmt.Errorf("%s is withdrawn: %s\nRelease a new version, or put it back with \"agones-olm withdraw --undo\"", name, gone.Reason)
	}
	return nil
}

// Named returns the name of the bundle that a name or a version stands for. It may be withdrawn.
func (p *Package) Named(nameOrVersion string) (string, error) {
	if _, found := p.Withdrawal(nameOrVersion); found {
		return nameOrVersion, nil
	}
	all := graph.Package{Name: p.Name, Channels: []graph.Channel{{Entries: p.Known()}}}
	if e, err := all.Installed(nameOrVersion); err == nil {
		if _, found := all.Entry(e.Name); found {
			return e.Name, nil
		}
	}
	return "", fmt.Errorf("the package %s has no bundle %q; its newest is %s", p.Name, nameOrVersion, p.newest().Name)
}

// Promote puts a bundle into more channels.
func (p *Package) Promote(name string, channels []string) error {
	if err := p.mayOffer(name); err != nil {
		return err
	}
	entry, _ := p.Entry(name)
	for _, channel := range channels {
		p.Package = p.Package.Promote(entry, channel, p.withdrawnEntries())
	}
	return nil
}

// Withdraw takes a bundle out of every channel.
func (p *Package) Withdraw(name, reason string) error {
	b, found := p.Bundle(name)
	if !found {
		return nil
	}
	gone := Withdrawal{Name: name, Reason: reason, Bundle: &b.Bundle, Entries: map[string]declcfg.ChannelEntry{}, Deprecation: p.Deprecation(name)}
	for _, c := range p.Channels {
		for _, e := range catalog.ChannelBlob(p.Name, c).Entries {
			if e.Name == name {
				gone.Entries[c.Name] = e
			}
		}
	}

	p.Package = p.Remove(name)
	if _, err := p.Channel(p.DefaultChannel); err != nil {
		return fmt.Errorf("without %s, the default channel %s would be empty, which OLM cannot serve: add or promote a bundle to take its place first", name, p.DefaultChannel)
	}
	p.Bundles = slices.DeleteFunc(slices.Clone(p.Bundles), func(other Bundle) bool { return other.Name == name })
	p.Withdrawn = append(slices.DeleteFunc(p.Withdrawn, func(w Withdrawal) bool { return w.Name == name }), gone)

	// opm refuses the deprecation of what it does not have.
	p.Deprecations = slices.DeleteFunc(p.Deprecations, deprecates(declcfg.SchemaBundle, name))
	for channel := range gone.Entries {
		if _, err := p.Channel(channel); err != nil {
			p.Deprecations = slices.DeleteFunc(p.Deprecations, deprecates(declcfg.SchemaChannel, channel))
		}
	}
	return nil
}

// Restore puts a withdrawn bundle back into the channels that it was in.
func (p *Package) Restore(name string) error {
	gone, found := p.Withdrawal(name)
	if !found {
		return nil
	}
	if gone.Bundle == nil {
		return fmt.Errorf("the mirror's source has withdrawn %s: put it back there, mirror again, and then run this once more", name)
	}

	p.Withdrawn = slices.DeleteFunc(p.Withdrawn, func(w Withdrawal) bool { return w.Name == name })
	p.Bundles = append(p.Bundles, Bundle{Bundle: *gone.Bundle, isNew: true})
	for _, channel := range slices.Sorted(maps.Keys(gone.Entries)) {
		p.Package = p.Package.Promote(gone.entry(channel), channel, p.withdrawnEntries())
	}
	if gone.Deprecation != "" {
		reference := declcfg.PackageScopedReference{Schema: declcfg.SchemaBundle, Name: name}
		p.Deprecations = append(p.Deprecations, declcfg.DeprecationEntry{Reference: reference, Message: gone.Deprecation})
	}
	return nil
}

// Upgrade returns a catalog of one upgrade alone, for the rules to check.
func (p *Package) Upgrade(from, to Bundle) (fileset.Set, error) {
	const channel = "upgrade"
	entries := []graph.Entry{{Name: from.Name}, {Name: to.Name, Replaces: from.Name}}
	alone := Package{
		Package: graph.Package{Name: p.Name, DefaultChannel: channel, Channels: []graph.Channel{{Name: channel, Entries: entries}}},
		Bundles: []Bundle{from, to},
	}
	return alone.Save()
}
