package load

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/joelanford/ignore"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
)

// IgnoreFile lists the files under a catalog's root that opm must not read.
const IgnoreFile = ".indexignore"

// UnreadableCatalog stands for a catalog of which nothing could be read.
func UnreadableCatalog(name string, why finding.Finding) *Catalog {
	return &Catalog{Name: name, CatalogFaults: CatalogFaults{Unreadable: []finding.Finding{why}}}
}

// ReadCatalog reads the catalog whose root is that of fsys.
func ReadCatalog(name string, fsys fs.FS) *Catalog {
	paths, err := listCatalog(fsys)
	if err != nil {
		return UnreadableCatalog(name, finding.In(name).Failure(err))
	}
	return readCatalog(name, fsys, paths, func(path string) string { return finding.Join(name, path) })
}

// ReadCatalogFile reads a catalog that is the one file at path. Findings call that file name.
func ReadCatalogFile(name string, fsys fs.FS, path string) *Catalog {
	return readCatalog(name, fsys, []string{path}, func(string) string { return name })
}

// listCatalog lists what opm would read: every file, whatever its name, unless an IgnoreFile covers it.
func listCatalog(fsys fs.FS) ([]string, error) {
	var paths []string
	err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case entry.Name() == IgnoreFile:
			// The matcher reads it with no limits.
			_, err := readLimited(fsys, path)
			return err
		case len(paths) == catalogLimits.Files:
			return catalogLimits.TooManyFiles()
		}
		paths = append(paths, path)
		return nil
	})
	if err != nil {
		return nil, err
	}

	ignored, err := ignore.NewMatcher(fsys, IgnoreFile)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", IgnoreFile, err)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return ignored.Match(path, false) }), nil
}

func readCatalog(name string, fsys fs.FS, paths []string, nameOf func(path string) string) *Catalog {
	if err := catalogLimits.Admit(fsys, paths); err != nil {
		return UnreadableCatalog(name, finding.In(name).Failure(err).WithRemedy("Check the packages one folder at a time."))
	}

	budget := catalogLimits.Budget()
	files := parallel.Map(paths, func(path string) *catalogFile { return readBlobs(fsys, path, nameOf(path), budget) })
	return joinFiles(name, files)
}

func joinFiles(name string, files []*catalogFile) *Catalog {
	c := &Catalog{Name: name, Packages: groupByPackage(files), documents: map[string][]Document{}}
	for _, f := range files {
		if len(f.documents) > 0 {
			c.documents[f.documents[0].File] = f.documents
		}
		c.Unreadable = append(c.Unreadable, f.Unreadable...)
		c.Misread = append(c.Misread, f.Misread...)
		c.Doubtful = append(c.Doubtful, f.Doubtful...)
	}
	if len(c.Packages) == 0 && len(c.Unreadable) == 0 {
		c.Unreadable = append(c.Unreadable, finding.In(name).Errorf("the catalog holds no package").
			WithRemedy("Add olm.package, olm.channel and olm.bundle blobs. To check a template, name its file."))
	}
	return c
}

func groupByPackage(files []*catalogFile) []*Package {
	byName := map[string]*Package{}
	named := func(name string) *Package {
		if byName[name] == nil {
			byName[name] = &Package{Name: name}
		}
		return byName[name]
	}

	for _, f := range files {
		for _, blob := range f.Declarations {
			p := named(blob.Value.Name)
			p.Declarations = append(p.Declarations, blob)
		}
		for _, blob := range f.Channels {
			p := named(blob.Value.Package)
			p.Channels = append(p.Channels, blob)
		}
		for _, blob := range f.Bundles {
			p := named(blob.Value.Package)
			p.Bundles = append(p.Bundles, blob)
		}
		for _, blob := range f.Deprecations {
			p := named(blob.Value.Package)
			p.Deprecations = append(p.Deprecations, blob)
		}
	}

	return parallel.Map(slices.Sorted(maps.Keys(byName)), func(name string) *Package { return byName[name].index() })
}
