package check

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxTreeEntries = 1_000_000

// survey is what a walk learnt of one folder.
type survey struct {
	// targets are what the folder holds if it is not itself one catalog.
	targets []Target
	// hasBlobs says that catalog files lie directly in the folder.
	hasBlobs bool
}

type treeWalk struct{ entries int }

func findInTree(root string) ([]Target, error) {
	root = filepath.Clean(root)
	if isBundle(root) {
		return []Target{bundleAt(root)}, nil
	}
	found, err := new(treeWalk).survey(root)
	switch {
	case err != nil || len(found.targets) > 0:
		return found.targets, err
	case exists(root, manifestsDir) || exists(root, metadataDir):
		// Too broken to be recognised among others, but its findings will say how.
		return []Target{folderTarget(root, bundleTarget)}, nil
	case exists(root, "catalog.yaml") || exists(root, "catalog.yml") || exists(root, "catalog.json"):
		return []Target{folderTarget(root, catalogTarget)}, nil
	case isBundle(filepath.Join(root, "..")):
		return nil, fmt.Errorf("%s is part of a bundle; name the bundle's own folder, %s", root, filepath.Join(root, ".."))
	}
	return nil, fmt.Errorf("%s holds no bundle (manifests/ and metadata/), catalog or OCI layout", root)
}

func (w *treeWalk) survey(dir string) (survey, error) {
	if isLayout(dir) {
		targets, err := findInLayout(dir, "")
		return survey{targets: targets}, err
	}
	if isBundle(dir) {
		return survey{targets: []Target{folderTarget(dir, bundleTarget)}}, nil
	}
	if isOperatorFolder(dir) {
		return survey{targets: []Target{folderTarget(dir, operatorTarget)}}, nil
	}
	entries, err := os.ReadDir(dir)
	if w.entries += len(entries); err != nil {
		return survey{}, err
	} else if w.entries > maxTreeEntries {
		return survey{}, fmt.Errorf("%s: the tree has more than the limit of %d files and folders", dir, maxTreeEntries)
	}
	var found survey
	holdsPackages := false
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		// A link is followed only to a bundle, so that a walk cannot go round in circles.
		case entry.IsDir() || entry.Type() == fs.ModeSymlink && isBundle(path):
			inner, err := w.survey(path)
			if err != nil {
				return survey{}, err
			}
			found.targets = append(found.targets, inner.targets...)
			holdsPackages = holdsPackages || inner.hasBlobs && !versionFolder.MatchString(entry.Name()) && entry.Name() != "latest"
		case holdsBlobs(path):
			found.targets, found.hasBlobs = append(found.targets, catalogFileTarget(path)), true
		}
	}
	// opm reads every file under a catalog's root, so a folder that has other uses is not one.
	mixed := slices.ContainsFunc(found.targets, func(t Target) bool { return t.kind != catalogTarget || t.labels != nil })
	if len(found.targets) > 0 && !mixed && (exists(dir, ignoreFile) || (found.hasBlobs || holdsPackages) && !isProject(entries)) {
		found.targets = []Target{folderTarget(dir, catalogTarget)}
	}
	return found, nil
}

func findInFile(path string) ([]Target, error) {
	text, _ := readText(path) // as a catalog, the file reports this itself
	switch parent := filepath.Join(filepath.Dir(path), ".."); {
	case template.Match(text) && !yamlBlob.Match(text):
		return nil, fmt.Errorf("%s is a catalog template; render it with opm first", path)
	case hasBlobs(text):
	case isBundle(parent) && slices.Contains([]string{manifestsDir, metadataDir}, realName(filepath.Dir(path))):
		return nil, fmt.Errorf("%s is part of a bundle; name the bundle's own folder, %s", path, parent)
	case csvInside.Match(text):
		return nil, fmt.Errorf("%s is a CSV; name a bundle's folder, with the CSV in its manifests/", path)
	}
	return []Target{catalogFileTarget(filepath.Clean(path))}, nil
}

// bundleAt sees a bundle in its operator's folder, where there is one, since the community rules need that.
func bundleAt(dir string) Target {
	if parent := filepath.Join(dir, ".."); isOperatorFolder(parent) && exists(parent, realName(dir)) {
		t := folderTarget(parent, operatorTarget)
		t.only = realName(dir)
		return t
	}
	return folderTarget(dir, bundleTarget)
}

func folderTarget(dir string, kind targetKind) Target {
	return Target{name: filepath.ToSlash(dir), kind: kind, folder: realName(dir), open: func() (fs.FS, error) { return os.DirFS(dir), nil }}
}

func catalogFileTarget(path string) Target {
	t := folderTarget(filepath.Dir(path), catalogTarget)
	t.name, t.only = filepath.ToSlash(path), filepath.Base(path)
	return t
}

func realName(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return filepath.Base(dir)
}
