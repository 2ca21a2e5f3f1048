package check

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/joelanford/ignore"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

const ignoreFile = ".indexignore"

// catalog is a file-based catalog, parsed once for all rules.
type catalog struct {
	name     string
	packages []*catalogPackage
	// unreadable is what nobody can read, misread what only opm cannot, and doubtful what opm passes over.
	unreadable, misread, doubtful []Finding

	// known are the bundles of the same run, and earlier the catalogs to compare with.
	known   []summary
	earlier []*catalog
	// amongOthers says that packages missing here may be in another catalog of the run.
	amongOthers bool
}

// catalogPackage is every blob that names one package, whether or not the package is declared.
type catalogPackage struct {
	name         string
	declarations []blob[declcfg.Package]
	channels     []blob[declcfg.Channel]
	bundles      []blob[declcfg.Bundle]
	deprecations []blob[declcfg.Deprecation]
	// releases has the name and version of each bundle whose version is valid.
	releases map[string]graph.Entry
}

type blob[T any] struct {
	document
	value T
}

func (c *catalog) origin() place { return place{file: c.name} }

func (c *catalog) supports(r rule) bool { return r.gate || len(c.unreadable) == 0 }

func (c *catalog) pkg(name string) *catalogPackage {
	if i := slices.IndexFunc(c.packages, func(p *catalogPackage) bool { return p.name == name }); i >= 0 {
		return c.packages[i]
	}
	return nil
}

func loadCatalog(name string, fsys fs.FS) *catalog {
	paths, err := catalogFiles(fsys)
	if err != nil {
		return &catalog{name: name, unreadable: []Finding{place{file: name}.failure(err)}}
	}
	return loadCatalogFiles(name, fsys, paths, func(path string) string { return shown(name, path) })
}

func loadCatalogFiles(name string, fsys fs.FS, paths []string, show func(string) string) *catalog {
	c := &catalog{name: name}
	if err := catalogLimits.admit(fsys, paths); err != nil {
		c.unreadable = []Finding{c.origin().failure(err).remedy("Check the packages one folder at a time.")}
		return c
	}
	budget, packages := catalogLimits.budget(), map[string]*catalogPackage{}
	for _, f := range inParallel(paths, func(path string) *catalogFile { return loadCatalogFile(fsys, path, show(path), budget) }) {
		c.unreadable = append(c.unreadable, f.unreadable...)
		c.misread = append(c.misread, f.misread...)
		c.doubtful = append(c.doubtful, f.doubtful...)
		for _, part := range f.parts {
			if packages[part.name] == nil {
				packages[part.name] = &catalogPackage{name: part.name}
			}
			p := packages[part.name]
			p.declarations = append(p.declarations, part.declarations...)
			p.channels = append(p.channels, part.channels...)
			p.bundles = append(p.bundles, part.bundles...)
			p.deprecations = append(p.deprecations, part.deprecations...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		packages[name].indexReleases()
		c.packages = append(c.packages, packages[name])
	}
	if len(c.packages)+len(c.unreadable) == 0 {
		c.unreadable = []Finding{c.origin().errorf("the catalog holds no package").
			remedy("Add olm.package, olm.channel and olm.bundle blobs. A template has to be rendered first.")}
	}
	return c
}

// catalogFiles lists what opm would read: every file, whatever its name, unless an .indexignore covers it.
func catalogFiles(fsys fs.FS) ([]string, error) {
	var paths []string
	err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case entry.Name() == ignoreFile:
			_, err = readFile(fsys, path)
		case len(paths) == catalogLimits.files:
			err = catalogLimits.tooManyFiles()
		default:
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	ignored, err := ignore.NewMatcher(fsys, ignoreFile)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", ignoreFile, err)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return ignored.Match(path, false) }), nil
}

func (p *catalogPackage) indexReleases() {
	p.releases = map[string]graph.Entry{}
	for _, b := range p.bundles {
		if v, err := b.value.VersionRelease(); err == nil {
			p.releases[b.value.Name] = graph.Entry{Name: b.value.Name, Version: v.Version, Release: v.Release.String()}
		}
	}
	for _, d := range p.deprecations {
		for _, entry := range d.value.Entries {
			if release, known := p.releases[entry.Reference.Name]; known && entry.Reference.Schema == declcfg.SchemaBundle {
				release.Deprecated = true
				p.releases[release.Name] = release
			}
		}
	}
}

// graph joins a channel's edges to its bundles' versions, entry for entry. It is complete if every entry has one.
func (p *catalogPackage) graph(channel declcfg.Channel) (c graph.Channel, complete bool) {
	c, complete = graph.Channel{Name: channel.Name}, true
	for _, written := range channel.Entries {
		entry, known := p.releases[written.Name]
		entry.Name, entry.Replaces, entry.Skips, entry.SkipRange = written.Name, written.Replaces, written.Skips, written.SkipRange
		c.Entries, complete = append(c.Entries, entry), complete && known
	}
	return c, complete
}

func loadEarlier(targets []Target) ([]*catalog, error) {
	var catalogs []*catalog
	for _, t := range targets {
		if t.kind != catalogTarget {
			continue
		}
		c := t.loadCatalog()
		if len(c.unreadable) > 0 {
			return nil, fmt.Errorf("reading the earlier catalog: %s: %s", c.unreadable[0].where(), text.Line(c.unreadable[0].Message))
		}
		catalogs = append(catalogs, c)
	}
	if len(targets) > 0 && len(catalogs) == 0 {
		return nil, errors.New("there is no catalog to compare with in " + targets[0].name)
	}
	return catalogs, nil
}
