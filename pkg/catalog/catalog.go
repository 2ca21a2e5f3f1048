// Package catalog writes and reads file-based catalogs, and works out the next one from the published one.
//
// A State is a published catalog with its Record. Next adds builds to it, and Withdraw and Restore take some out or
// put them back. Each returns a Plan. Nothing here reads or writes a registry.
package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// FileName is the catalog's one file, in a folder named after the package.
const FileName = "catalog.yaml"

// Catalog is one package, ready to write.
type Catalog struct {
	Graph graph.Package
	// Unmatched names the config's deprecations that fit no version or channel here.
	Unmatched []string
	// content has everything but the entries.
	content declcfg.DeclarativeConfig
	entries Entries
}

// New lays the entries out in channels. It refuses a graph in which any cluster would be stranded,
// or upgraded to an older operator.
func New(cfg *config.Config, entries Entries) (*Catalog, error) {
	return Compose(ListingOf(cfg, History{}), entries)
}

// Compose is New for a catalog that has a history, or no config.
func Compose(l Listing, entries Entries) (*Catalog, error) {
	if len(entries) == 0 {
		return nil, errors.New(`every build is withdrawn, and OLM cannot serve an empty catalog: publish one with "agones-olm rebuild"`)
	}
	if err := l.refuseDowngrades(entries.Versions()); err != nil {
		return nil, err
	}

	if err := l.Channels.RefuseGaps(entries.Versions(), l.Withdrawn); err != nil {
		return nil, err
	}

	c := &Catalog{Graph: l.Layout(l.blob.Name, entries.Versions()), entries: entries}
	l.blob.DefaultChannel = c.Graph.DefaultChannel
	c.content.Packages = []declcfg.Package{l.blob}
	for _, channel := range c.Graph.Channels {
		c.content.Channels = append(c.content.Channels, ChannelBlob(l.blob.Name, channel))
	}
	c.deprecate(l)

	if err := c.Graph.Verify(); err != nil {
		return nil, fmt.Errorf("the upgrade graph is refused:\n%w", err)
	}
	return c, nil
}

// ChannelBlob returns a channel as a catalog writes it.
func ChannelBlob(pkg string, channel graph.Channel) declcfg.Channel {
	blob := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: channel.Name}
	for _, e := range channel.Entries {
		blob.Entries = append(blob.Entries, declcfg.ChannelEntry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange})
	}
	return blob
}

// YAML returns the catalog's file, with the entries oldest first.
func (c *Catalog) YAML() ([]byte, error) { return c.Abridged(nil) }

// Abridged is YAML without the console's listing of each entry that is among the published ones, byte for byte.
// It is for the rules, which passed those listings when they were new.
func (c *Catalog) Abridged(published Entries) ([]byte, error) {
	head, err := write(c.content)
	if err != nil {
		return nil, err
	}

	documents := [][]byte{head}
	for _, v := range c.entries.Versions() {
		text := c.entries[v].text
		if bytes.Equal(text, published[v].text) {
			text = withoutListing(text)
		}
		documents = append(documents, text)
	}
	return slices.Concat(documents...), nil
}

func write(content declcfg.DeclarativeConfig) ([]byte, error) {
	var out bytes.Buffer
	err := declcfg.WriteYAML(content, &out)
	return bytes.Clone(out.Bytes()), err // a run holds one for each version, so without the buffer's spare room
}

// Versions returns the entries' versions, oldest first.
func (e Entries) Versions() []version.Version { return version.Sorted(slices.Collect(maps.Keys(e))) }
