package catalog

import (
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func bundleReference(name string) declcfg.PackageScopedReference {
	return declcfg.PackageScopedReference{Schema: declcfg.SchemaBundle, Name: name}
}

func channelReference(name string) declcfg.PackageScopedReference {
	return declcfg.PackageScopedReference{Schema: declcfg.SchemaChannel, Name: name}
}

func (c *Catalog) deprecate(l Listing) {
	blob := declcfg.Deprecation{Schema: declcfg.SchemaDeprecation, Package: c.Graph.Name}
	superseded := l.superseded(c.entries.Versions())
	for _, d := range l.Deprecations {
		if d.Version != nil {
			delete(superseded, *d.Version)
		}

		switch target, found := c.targetOf(d); {
		case found:
			blob.Entries = append(blob.Entries, declcfg.DeprecationEntry{Reference: target, Message: d.Message})
		case !l.hasWithdrawn(d):
			c.Unmatched = append(c.Unmatched, target.Name)
		}
	}
	for _, v := range c.entries.Versions() {
		if message, found := superseded[v]; found {
			blob.Entries = append(blob.Entries, declcfg.DeprecationEntry{Reference: bundleReference(v.CSVName(c.Graph.Name)), Message: message})
		}
	}

	if len(blob.Entries) > 0 {
		c.content.Deprecations = []declcfg.Deprecation{blob}
		markDeprecated(&c.Graph, blob)
	}
}

// hasWithdrawn reports whether d names a withdrawn build, or a channel that one was in.
func (h History) hasWithdrawn(d config.Deprecation) bool {
	if d.Version != nil {
		return slices.Contains(h.Withdrawn, *d.Version)
	}
	return slices.ContainsFunc(h.Withdrawn, func(v version.Version) bool { return slices.Contains(h.Channels.Of(v), d.Channel) })
}

// targetOf returns the bundle or channel that d names, and whether the catalog has it.
func (c *Catalog) targetOf(d config.Deprecation) (declcfg.PackageScopedReference, bool) {
	if d.Version != nil {
		_, found := c.entries[*d.Version]
		return bundleReference(d.Version.CSVName(c.Graph.Name)), found
	}

	found := slices.ContainsFunc(c.Graph.Channels, func(channel graph.Channel) bool { return channel.Name == d.Channel })
	return channelReference(d.Channel), found
}

func markDeprecated(p *graph.Package, blob declcfg.Deprecation) {
	deprecated := map[declcfg.PackageScopedReference]bool{}
	for _, e := range blob.Entries {
		deprecated[e.Reference] = true
	}

	for i := range p.Channels {
		c := &p.Channels[i]
		c.Deprecated = deprecated[channelReference(c.Name)]
		for j, e := range c.Entries {
			c.Entries[j].Deprecated = deprecated[bundleReference(e.Name)]
		}
	}
}
