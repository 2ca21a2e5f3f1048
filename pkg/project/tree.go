package project

import (
	"errors"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Mode says what a run does where the generated files differ from what it would write.
type Mode int

const (
	// Write replaces them.
	Write Mode = iota
	// Plan lists them.
	Plan
	// Check lists them, and fails.
	Check
	// Respect is for a run that only makes images. It lists a bundle that is there and differs, and leaves the rest alone.
	Respect
)

// ErrDrift says that the project shows something other than what would be shipped.
var ErrDrift = errors.New("the generated files differ from what the charts and the config give: run \"agones-olm generate\"")

// Tree is a project's generated files.
type Tree struct {
	Paths
	Mode Mode
}

// Folder is one version's folder, as the run leaves it.
type Folder struct {
	// Entry is for the project's catalog. It is nil where the version has no bundle.
	Entry *catalog.Entry
	// Generation is that of the bundle's controller.
	Generation int
	// Changed lists the paths that differed, and Created says that there was no folder.
	Changed []string
	Created bool
	// Drifted says that the folder still differs, so no image may be made of this version.
	Drifted bool
}

// Folders holds the folder of each version that is not too old to bundle.
type Folders map[version.Version]Folder

// Versions returns the folders' versions, oldest first.
func (f Folders) Versions() []version.Version { return version.Sorted(slices.Collect(maps.Keys(f))) }

// Read returns the files in a version's folder.
func (t Tree) Read(v version.Version) (fileset.Set, error) {
	files, err := fileset.ReadDir(t.OnDisk(t.Bundle(v)))
	return files, stage.Fatal(err)
}

// Describe gives the entry of a bundle, and does not look at the disk.
func (t Tree) Describe(v version.Version, csv *v1alpha1.ClusterServiceVersion) (Folder, error) {
	entry, err := catalog.NewEntry(t.Config, csv, registry.RepositoriesIn(t.Config.Registry, t.Config).BundleTag(v))
	if err != nil {
		return Folder{}, err
	}
	return Folder{Entry: &entry, Generation: bundle.Generation(csv)}, nil
}

// Keep describes the bundle that is on disk, if there is one.
func (t Tree) Keep(v version.Version) (Folder, error) {
	files, err := t.Read(v)
	if err != nil || len(files) == 0 {
		return Folder{}, err
	}
	csv, err := bundle.ReadCSV(files)
	if err != nil {
		return Folder{}, err
	}
	return t.Describe(v, csv)
}

// Sync makes a version's folder hold a bundle, as far as the mode allows.
func (t Tree) Sync(v version.Version, wanted *bundle.Bundle) (Folder, error) {
	existing, err := t.Read(v)
	if err != nil {
		return Folder{}, err
	}
	result, err := t.Describe(v, wanted.CSV)
	if err != nil {
		return Folder{}, err
	}

	dir := t.Bundle(v)
	switch {
	case len(existing) > 0:
		result.Changed = wanted.Files.Under(dir).Changes(existing.Under(dir))
	case t.Mode != Respect:
		result.Changed = []string{dir}
		result.Created = true
	}
	if len(result.Changed) == 0 {
		return result, nil
	}
	if t.Mode == Check || t.Mode == Respect {
		result.Drifted = true
		return result, nil
	}

	if err := t.refuseForeign(v, existing, wanted.Files); err != nil {
		return Folder{}, err
	}
	if t.Mode == Plan {
		return result, nil
	}
	return result, stage.Fatal(wanted.Files.WriteDir(t.OnDisk(dir)))
}
