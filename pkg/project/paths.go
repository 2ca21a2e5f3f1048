package project

import (
	"fmt"
	"path"
	"path/filepath"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// LayoutDir is the OCI layout that images go to when there is no registry.
const LayoutDir = "dist"

// Paths names a project's files. The names are relative to the project and use slashes.
type Paths struct {
	Dir    string
	Config *config.Config
}

// Charts is the folder of the vendored charts and their lock file.
func (p Paths) Charts() string { return path.Join("charts", p.Config.Chart.Name) }

// Archive is the vendored chart that v is a build of.
func (p Paths) Archive(v version.Version) string {
	return path.Join(p.Charts(), fmt.Sprintf("%s-%s.tgz", p.Config.Chart.Name, v.Upstream()))
}

// Bundles is the folder that holds a folder for each version.
func (p Paths) Bundles() string { return path.Join("bundles", p.Config.Package) }

// Folder is one version's folder.
func (p Paths) Bundle(v version.Version) string { return path.Join(p.Bundles(), v.String()) }

// TreeCatalog is the folder of the project's catalog.
func (p Paths) Catalog() string { return path.Join("catalog", p.Config.Package) }

// CatalogFile is the one file in that folder.
func (p Paths) CatalogFile() string { return path.Join(p.Catalog(), catalog.FileName) }

// OnDisk turns a name into a path to open.
func (p Paths) OnDisk(name string) string { return filepath.Join(p.Dir, filepath.FromSlash(name)) }

// Shown turns a name into what users would type from where they stand.
func (p Paths) Shown(name string) string { return filepath.ToSlash(p.OnDisk(name)) }
