package project

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// OtherCatalogFiles returns the catalog files in catalog/ that this config does not generate, such as another package's.
func (t Tree) OtherCatalogFiles() []string {
	root := path.Dir(t.Catalog())

	var others []string
	_ = fs.WalkDir(os.DirFS(t.OnDisk(root)), ".", func(name string, entry fs.DirEntry, err error) error { // there may be no such folder
		name = path.Join(root, name)
		isCatalog := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) && !strings.HasPrefix(path.Base(name), ".")
		if err == nil && !entry.IsDir() && isCatalog && name != t.CatalogFile() {
			others = append(others, t.Shown(name))
		}
		return nil
	})
	return others
}

// Edited returns the generated files that are on disk, and differ from what the charts and the config give.
// It is for a run that writes none of them.
func (t Tree) Edited(folders Folders) []string {
	var edited []string
	for _, v := range folders.Versions() {
		for _, name := range folders[v].Changed {
			edited = append(edited, t.Shown(name))
		}
	}

	t.Mode = Plan
	if wanted, err := t.syncCatalog(folders); err == nil && wanted.Changed && len(t.readCatalog()) > 0 {
		edited = append(edited, t.Shown(t.CatalogFile()))
	}
	return edited
}
