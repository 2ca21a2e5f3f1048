// Package catalog writes and reads file-based catalogs.
package catalog

import (
	"bytes"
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

// New lays the entries out in channels. It refuses a graph in which any cluster would be stranded.
func New(cfg *config.Config, entries Entries) (*Catalog, error) {
	c := &Catalog{Graph: graph.Layout(cfg.Package, entries.Versions()), entries: entries}
	c.content.Packages = []declcfg.Package{{
		Schema: declcfg.SchemaPackage, Name: cfg.Package, DefaultChannel: c.Graph.DefaultChannel, Description: cfg.CSV.Summary,
		Icon: &declcfg.Icon{Data: cfg.CSV.Icon.Data, MediaType: cfg.CSV.Icon.ImageType()},
	}}
	for _, channel := range c.Graph.Channels {
		blob := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: cfg.Package, Name: channel.Name}
		for _, e := range channel.Entries {
			blob.Entries = append(blob.Entries, declcfg.ChannelEntry{Name: e.Name, Replaces: e.Replaces, SkipRange: e.SkipRange})
		}
		c.content.Channels = append(c.content.Channels, blob)
	}
	c.deprecate(cfg, entries)
	if err := c.Graph.Verify(); err != nil {
		return nil, fmt.Errorf("the upgrade graph is refused:\n%w", err)
	}
	return c, nil
}

func (c *Catalog) deprecate(cfg *config.Config, entries Entries) {
	blob := declcfg.Deprecation{Schema: declcfg.SchemaDeprecation, Package: cfg.Package}
	for _, d := range cfg.Catalog.Deprecations {
		target := declcfg.PackageScopedReference{Schema: declcfg.SchemaChannel, Name: d.Channel}
		found := slices.ContainsFunc(c.Graph.Channels, func(channel graph.Channel) bool { return channel.Name == d.Channel })
		if d.Version != nil {
			target = declcfg.PackageScopedReference{Schema: declcfg.SchemaBundle, Name: d.Version.CSVName(cfg.Package)}
			_, found = entries[*d.Version]
		}
		if found {
			blob.Entries = append(blob.Entries, declcfg.DeprecationEntry{Reference: target, Message: d.Message})
		} else {
			c.Unmatched = append(c.Unmatched, target.Name)
		}
	}
	if len(blob.Entries) > 0 {
		c.content.Deprecations = []declcfg.Deprecation{blob}
		markDeprecated(&c.Graph, blob)
	}
}

// Revives names what an earlier catalog deprecates and c does not.
func (c *Catalog) Revives(earlier []byte) ([]string, error) {
	if !bytes.Contains(earlier, []byte(declcfg.SchemaDeprecation)) {
		return nil, nil
	}
	content, err := declcfg.LoadReader(bytes.NewReader(earlier))
	if err != nil {
		return nil, err
	}
	now := deprecatedIn(c.content)
	return slices.DeleteFunc(deprecatedIn(*content), func(name string) bool { return slices.Contains(now, name) }), nil
}

func deprecatedIn(content declcfg.DeclarativeConfig) []string {
	var names []string
	for _, blob := range content.Deprecations {
		for _, entry := range blob.Entries {
			names = append(names, entry.Reference.Name)
		}
	}
	return names
}

// YAML returns the catalog's file, with the entries oldest first.
func (c *Catalog) YAML() ([]byte, error) {
	out, err := write(c.content)
	for _, v := range c.entries.Versions() {
		out = append(out, c.entries[v].text...)
	}
	return out, err
}

func write(content declcfg.DeclarativeConfig) ([]byte, error) {
	var out bytes.Buffer
	err := declcfg.WriteYAML(content, &out)
	return out.Bytes(), err
}

// Versions returns the entries' versions, oldest first.
func (e Entries) Versions() []version.Version { return version.Sorted(slices.Collect(maps.Keys(e))) }
