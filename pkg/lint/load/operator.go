package load

import (
	"io/fs"
	"path"
	"regexp"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

var versionFolder = regexp.MustCompile(`^v?\d+\.\d+`)

// IsVersionFolder reports whether a folder's name starts as a version does.
func IsVersionFolder(name string) bool { return versionFolder.MatchString(name) }

// OperatorFolder is operators/PACKAGE in a community repository: ci.yaml, and a bundle for each version.
// Its bundles are read one by one, because all of them together may be large.
type OperatorFolder struct {
	// Name is as findings give it, and Folder is the real name, which Name may hide behind "." or "..".
	Name, Folder string
	// CI is nil if the folder has none.
	CI *Settings[CIConfig]

	fsys fs.FS
}

// ReadOperatorFolder reads the settings at the root of fsys.
func ReadOperatorFolder(name, folder string, fsys fs.FS) *OperatorFolder {
	return &OperatorFolder{Name: name, Folder: folder, CI: readSettings[CIConfig](fsys, name, CIFile), fsys: fsys}
}

// UsesFBC reports whether the operator keeps file-based catalogs, in place of edges in its CSVs.
func (o *OperatorFolder) UsesFBC() bool { return o.CI != nil && o.CI.Value.FBC.Enabled }

// BundleFolders lists the folders that hold a bundle, or a part of one.
func (o *OperatorFolder) BundleFolders() []string {
	entries, _ := fs.ReadDir(o.fsys, ".") // without any, the caller reports that there is no bundle

	var folders []string
	for _, entry := range entries {
		if o.has(entry.Name(), ManifestsDir) || o.has(entry.Name(), MetadataDir) {
			folders = append(folders, entry.Name())
		}
	}
	return folders
}

func (o *OperatorFolder) has(folder, name string) bool {
	_, err := fs.Stat(o.fsys, path.Join(folder, name))
	return err == nil
}

// ReadBundle reads one of the BundleFolders.
func (o *OperatorFolder) ReadBundle(folder string, cache *Cache) *Bundle {
	fsys, _ := fs.Sub(o.fsys, folder) // the name came from the folder's listing
	return ReadBundle(Source{Name: finding.Join(o.Name, folder), Folder: folder, Operator: o}, fsys, cache)
}
