// Package target finds the bundles and catalogs that an argument stands for: on disk, in an OCI layout or in a registry.
package target

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// Target is a Bundle, a Catalog or an Operator. It prints as the name that findings give it.
// Reading is put off until a target's turn, so that many images are not in memory at once.
type Target interface{ fmt.Stringer }

// Bundle is a bundle's folder or image.
type Bundle struct {
	Name string
	Read func() *load.Bundle
}

// Catalog is a catalog's folder, file or image.
type Catalog struct {
	Name    string
	Read    func() *load.Catalog
	inImage bool
}

// Operator is an operator's folder of a community repository.
type Operator struct {
	Name string
	Read func() *load.OperatorFolder
	// Only names the one bundle's folder to report on. Empty means all.
	Only string
}

func (t Bundle) String() string   { return t.Name }
func (t Catalog) String() string  { return t.Name }
func (t Operator) String() string { return t.Name }

// Distinct returns the targets without those that repeat an earlier one.
func Distinct(targets []Target) []Target {
	type identity struct{ name, only string }
	seen := map[identity]bool{}

	var distinct []Target
	for _, t := range targets {
		id := identity{name: t.String()}
		if operator, ok := t.(Operator); ok {
			id.only = operator.Only
		}
		if !seen[id] {
			distinct = append(distinct, t)
		}
		seen[id] = true
	}
	return distinct
}

// Split separates the catalogs from the targets that hold bundles.
func Split(targets []Target) (catalogs []Catalog, others []Target) {
	for _, t := range targets {
		if catalog, ok := t.(Catalog); ok {
			catalogs = append(catalogs, catalog)
		} else {
			others = append(others, t)
		}
	}
	return catalogs, others
}

func bundleFolder(dir string) Bundle {
	source := load.Source{Name: filepath.ToSlash(dir), Folder: realName(dir)}
	read := func() *load.Bundle { return load.ReadBundle(source, os.DirFS(dir)) }
	return Bundle{Name: source.Name, Read: read}
}

func operatorFolder(dir, only string) Operator {
	name := filepath.ToSlash(dir)
	read := func() *load.OperatorFolder { return load.ReadOperatorFolder(name, realName(dir), os.DirFS(dir)) }
	return Operator{Name: name, Read: read, Only: only}
}

func catalogFolder(dir string) Catalog {
	name := filepath.ToSlash(dir)
	read := func() *load.Catalog { return load.ReadCatalog(name, os.DirFS(dir)) }
	return Catalog{Name: name, Read: read}
}

func catalogFile(path string) Catalog {
	name := filepath.ToSlash(path)
	read := func() *load.Catalog {
		return load.ReadCatalogFile(name, os.DirFS(filepath.Dir(path)), filepath.Base(path))
	}
	return Catalog{Name: name, Read: read}
}

// realName returns the name of a folder that may be given as "." or "..".
func realName(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		return filepath.Base(absolute)
	}
	return filepath.Base(dir)
}
