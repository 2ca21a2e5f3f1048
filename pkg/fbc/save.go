package fbc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Save returns the files that differ. It refuses a package that opm would not serve.
func (p *Package) Save() (fileset.Set, error) {
	content := p.content()
	var changed fileset.Set
	var err error
	if len(p.blobs) == 0 {
		var text bytes.Buffer
		err = declcfg.WriteYAML(content, &text)
		changed = fileset.Set{freeName(p.files, path.Join(p.Name, "catalog.yaml")): text.Bytes()}
	} else {
		e := edits{}
		err = errors.Join(p.saveDeclaration(e, content.Packages[0]), p.saveChannels(e), p.saveBundles(e), p.saveDeprecations(e, content.Deprecations))
		changed = e.apply(p.files)
	}
	if err != nil || len(changed) == 0 {
		return nil, err
	}

	if _, err := declcfg.ConvertToModel(content); err != nil {
		return nil, fmt.Errorf("opm would refuse the catalog: %w", err)
	}
	return changed, nil
}

func (p *Package) content() declcfg.DeclarativeConfig {
	content := declcfg.DeclarativeConfig{
		Packages: []declcfg.Package{{Schema: declcfg.SchemaPackage, Name: p.Name, DefaultChannel: p.DefaultChannel, Icon: p.icon}},
	}
	for _, c := range p.Channels {
		content.Channels = append(content.Channels, catalog.ChannelBlob(p.Name, c))
	}
	for _, b := range p.Bundles {
		content.Bundles = append(content.Bundles, b.Bundle)
	}
	if len(p.Deprecations) > 0 {
		content.Deprecations = []declcfg.Deprecation{{Schema: declcfg.SchemaDeprecation, Package: p.Name, Entries: p.Deprecations}}
	}
	return content
}

// find returns the package's blob of that schema and name.
func (p *Package) find(schema, name string) (blob, bool) {
	i := slices.IndexFunc(p.blobs, func(b blob) bool { return b.Schema == schema && b.Name == name && b.owner() == p.Name })
	if i < 0 {
		return blob{}, false
	}
	return p.blobs[i], true
}

// insert puts a blob after the package's last of that schema or, in a package that has none, after all others.
func (p *Package) insert(e edits, schema string, value any) error {
	neighbour := p.blobs[len(p.blobs)-1]
	for _, b := range p.blobs {
		if b.Schema == schema && cmp.Or(b.owner(), p.Name) == p.Name && p.Exists() {
			neighbour = b
		}
	}
	return e.insertAfter(neighbour, p.files, value)
}

func (p *Package) saveDeclaration(e edits, declaration declcfg.Package) error {
	b, found := p.find(declcfg.SchemaPackage, p.Name)
	switch {
	case !found:
		return p.insert(e, declcfg.SchemaPackage, declaration)
	case p.DefaultChannel != p.Before.DefaultChannel:
		return e.change(b, p.files, func(object *yaml.Node) { set(object, "defaultChannel", scalar(p.DefaultChannel)) })
	}
	return nil
}

func (p *Package) saveChannels(e edits) error {
	var errs []error
	for _, c := range p.Channels {
		now := catalog.ChannelBlob(p.Name, c)
		b, found := p.find(declcfg.SchemaChannel, c.Name)
		earlier, _ := p.Before.Channel(c.Name) // it is there if its blob is
		switch was := catalog.ChannelBlob(p.Name, earlier); {
		case !found:
			errs = append(errs, p.insert(e, declcfg.SchemaChannel, now))
		case !reflect.DeepEqual(was, now):
			errs = append(errs, e.change(b, p.files, func(object *yaml.Node) { setEntries(object, was.Entries, now.Entries) }))
		}
	}

	for _, c := range p.Before.Channels {
		if _, err := p.Channel(c.Name); err != nil {
			b, _ := p.find(declcfg.SchemaChannel, c.Name)
			e.remove(b)
		}
	}
	return errors.Join(errs...)
}

// setEntries touches only the fields that differ.
func setEntries(channel *yaml.Node, was, now []declcfg.ChannelEntry) {
	list := yamldoc.Get(channel, "entries")
	if list == nil || len(list.Content) == 0 {
		list = &yaml.Node{Kind: yaml.SequenceNode}
		set(channel, "entries", list)
	}

	var nodes []*yaml.Node
	for _, entry := range now {
		node, earlier := &yaml.Node{Kind: yaml.MappingNode}, declcfg.ChannelEntry{}
		if i := slices.IndexFunc(was, func(other declcfg.ChannelEntry) bool { return other.Name == entry.Name }); i >= 0 {
			node, earlier = list.Content[i], was[i]
		}
		setText(node, "name", earlier.Name, entry.Name)
		setText(node, "replaces", earlier.Replaces, entry.Replaces)
		setText(node, "skipRange", earlier.SkipRange, entry.SkipRange)
		if !slices.Equal(earlier.Skips, entry.Skips) {
			skips := &yaml.Node{Kind: yaml.SequenceNode}
			for _, name := range entry.Skips {
				skips.Content = append(skips.Content, scalar(name))
			}
			set(node, "skips", skips)
		}
		nodes = append(nodes, node)
	}
	list.Content = nodes
}

func setText(mapping *yaml.Node, key, was, now string) {
	switch now {
	case was:
	case "":
		set(mapping, key, nil)
	default:
		set(mapping, key, scalar(now))
	}
}

func (p *Package) saveBundles(e edits) error {
	var errs []error
	for _, b := range p.Bundles {
		switch {
		case !b.isNew:
		case p.Template != "":
			errs = append(errs, p.insert(e, b.Schema, map[string]string{"schema": b.Schema, "image": b.Image}))
		default:
			errs = append(errs, p.insert(e, b.Schema, b.Bundle))
		}
	}

	for _, earlier := range p.read.Bundles {
		if _, stays := p.Bundle(earlier.Name); !stays {
			b, _ := p.find(declcfg.SchemaBundle, earlier.Name)
			e.remove(b)
		}
	}
	return errors.Join(errs...)
}

func (p *Package) saveDeprecations(e edits, blobs []declcfg.Deprecation) error {
	if slices.Equal(p.Deprecations, catalog.DeprecationsIn(*p.read)) {
		return nil
	}
	b, found := p.find(declcfg.SchemaDeprecation, "")
	switch {
	case !found:
		return p.insert(e, declcfg.SchemaDeprecation, blobs[0])
	case len(blobs) == 0:
		e.remove(b)
		return nil
	}
	text, err := b.encode(p.files, blobs[0])
	e[b.file] = append(e[b.file], edit{b.body, text})
	return err
}

// freeName returns the name for a new file, with a number if the files have one of that name.
func freeName(files fileset.Set, wanted string) string {
	name, extension := wanted, path.Ext(wanted)
	for n := 2; files[name] != nil; n++ {
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(wanted, extension), n, extension)
	}
	return name
}
