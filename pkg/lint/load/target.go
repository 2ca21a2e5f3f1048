package load

import (
	"fmt"
	"os"
	"path/filepath"
)

// Target is a BundleTarget, a CatalogTarget or an OperatorTarget. It prints as the name that findings give it.
// Reading is put off until a target's turn, so that many images are not in memory at once.
type Target interface{ fmt.Stringer }

// BundleTarget is a bundle's folder or image.
type BundleTarget struct {
	Name string
	Read func(*Cache) *Bundle
}

// CatalogTarget is a catalog's folder, file or image.
type CatalogTarget struct {
	Name    string
	Read    func() *Catalog
	inImage bool
}

// OperatorTarget is an operator's folder of a community repository.
type OperatorTarget struct {
	Name string
	Read func() *OperatorFolder
	// Only names the one bundle's folder to report on. Empty means all.
	Only string
}

func (t BundleTarget) String() string   { return t.Name }
func (t CatalogTarget) String() string  { return t.Name }
func (t OperatorTarget) String() string { return t.Name }

// DistinctTargets returns the targets without those that repeat an earlier one.
func DistinctTargets(targets []Target) []Target {
	type identity struct{ name, only string }
	seen := map[identity]bool{}

	var distinct []Target
	for _, t := range targets {
		id := identity{name: t.String()}
		if operator, ok := t.(OperatorTarget); ok {
			id.only = operator.Only
		}
		if !seen[id] {
			distinct = append(distinct, t)
		}
		seen[id] = true
	}
	return distinct
}

// SplitTargets separates the catalogs from the targets that hold bundles.
func SplitTargets(targets []Target) (catalogs []CatalogTarget, others []Target) {
	for _, t := range targets {
		if catalog, ok := t.(CatalogTarget); ok {
			catalogs = append(catalogs, catalog)
		} else {
			others = append(others, t)
		}
	}
	return catalogs, others
}

func bundleFolderTarget(dir string) BundleTarget {
	source := Source{Name: filepath.ToSlash(dir), Folder: realName(dir)}
	read := func(cache *Cache) *Bundle { return ReadBundle(source, os.DirFS(dir), cache) }
	return BundleTarget{Name: source.Name, Read: read}
}

func operatorFolderTarget(dir, only string) OperatorTarget {
	name := filepath.ToSlash(dir)
	read := func() *OperatorFolder { return ReadOperatorFolder(name, realName(dir), os.DirFS(dir)) }
	return OperatorTarget{Name: name, Read: read, Only: only}
}

func catalogFolderTarget(dir string) CatalogTarget {
	name := filepath.ToSlash(dir)
	read := func() *Catalog { return ReadCatalog(name, os.DirFS(dir)) }
	return CatalogTarget{Name: name, Read: read}
}

func catalogFileTarget(path string) CatalogTarget {
	name := filepath.ToSlash(path)
	read := func() *Catalog {
		return ReadCatalogFile(name, os.DirFS(filepath.Dir(path)), filepath.Base(path))
	}
	return CatalogTarget{Name: name, Read: read}
}

// realName returns the name of a folder that may be given as "." or "..".
func realName(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		return filepath.Base(absolute)
	}
	return filepath.Base(dir)
}
