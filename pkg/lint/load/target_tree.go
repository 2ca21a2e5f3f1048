package load

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxTreeEntries = 1_000_000

func findInTree(root string) ([]Target, error) {
	root = filepath.Clean(root)
	if isBundle(root) {
		return []Target{bundleAt(root)}, nil
	}

	found, err := new(treeWalk).search(root)
	if err != nil || len(found.targets) > 0 {
		return found.targets, err
	}

	// The first two are too broken to be recognised among others, but their findings will say how.
	parent := filepath.Join(root, "..")
	switch {
	case exists(root, ManifestsDir) || exists(root, MetadataDir):
		return []Target{bundleFolderTarget(root)}, nil
	case exists(root, "catalog.yaml") || exists(root, "catalog.yml") || exists(root, "catalog.json"):
		return []Target{catalogFolderTarget(root)}, nil
	case isBundle(parent):
		return nil, errPartOfBundle(root, parent)
	}
	return nil, fmt.Errorf("%s holds no bundle (manifests/ and metadata/), catalog or OCI layout; to check a template, name its file", root)
}

// bundleAt sees a bundle in its operator's folder, where there is one, since the community rules need that.
func bundleAt(dir string) Target {
	parent := filepath.Join(dir, "..")
	if isOperatorFolder(parent) && exists(parent, realName(dir)) {
		return operatorFolderTarget(parent, realName(dir))
	}
	return bundleFolderTarget(dir)
}

// treeWalk counts the entries that it has seen.
type treeWalk struct{ entries int }

// contents is what a walk learnt of one folder.
type contents struct {
	targets []Target
	// hasBlobs says that catalog files lie directly in the folder, and hasPackages that they lie one folder down.
	hasBlobs, hasPackages bool
}

func (w *treeWalk) search(dir string) (contents, error) {
	switch {
	case isLayout(dir):
		targets, err := findInLayout(dir, "")
		return contents{targets: targets}, err
	case isBundle(dir):
		return contents{targets: []Target{bundleFolderTarget(dir)}}, nil
	case isOperatorFolder(dir):
		return contents{targets: []Target{operatorFolderTarget(dir, "")}}, nil
	}

	entries, err := os.ReadDir(dir)
	if err != nil {
		return contents{}, err
	}
	w.entries += len(entries)
	if w.entries > maxTreeEntries {
		return contents{}, fmt.Errorf("%s: the tree has more than the limit of %d files and folders", dir, maxTreeEntries)
	}

	found, err := w.searchEntries(dir, entries)
	if err != nil {
		return contents{}, err
	}
	if found.isOneCatalog(dir, entries) {
		found.targets = []Target{catalogFolderTarget(dir)}
	}
	return found, nil
}

func (w *treeWalk) searchEntries(dir string, entries []fs.DirEntry) (contents, error) {
	var found contents
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		// A link is followed only to a bundle, so that a walk cannot go round in circles.
		linksToBundle := entry.Type() == fs.ModeSymlink && isBundle(path)

		switch {
		case entry.IsDir() || linksToBundle:
			inner, err := w.search(path)
			if err != nil {
				return contents{}, err
			}
			found.targets = append(found.targets, inner.targets...)

			// Folders such as v4.17 and latest are catalogs side by side, not the packages of one.
			namedAsVersion := IsVersionFolder(entry.Name()) || entry.Name() == "latest"
			if inner.hasBlobs && !namedAsVersion {
				found.hasPackages = true
			}
		case isCatalogFile(path):
			found.targets = append(found.targets, catalogFileTarget(path))
			found.hasBlobs = true
		}
	}
	return found, nil
}

// isOneCatalog is wary, because opm reads every file under a catalog's root: a folder that has other uses is not one.
func (c contents) isOneCatalog(dir string, entries []fs.DirEntry) bool {
	hasOtherTargets := slices.ContainsFunc(c.targets, func(t Target) bool {
		catalog, isCatalog := t.(CatalogTarget)
		return !isCatalog || catalog.inImage
	})

	switch {
	case len(c.targets) == 0 || hasOtherTargets:
		return false
	case exists(dir, IgnoreFile):
		return true
	case isProject(entries):
		return false
	}
	return c.hasBlobs || c.hasPackages
}
