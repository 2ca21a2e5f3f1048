package project

import (
	"bytes"
	"os"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// TreeCatalog is the project's catalog, as the run leaves it. It names its images by tag, in the config's registry.
type TreeCatalog struct {
	YAML []byte
	// Changed says that the file on disk held something else.
	Changed bool
	Waiting []graph.Waiting
	// Outdated are bundles from an earlier tool that could not be generated again. They are left out,
	// because clusters would reach them from a newer operator.
	Outdated []version.Version
	// Unmatched names the config's deprecations that fit nothing in it.
	Unmatched []string
}

// Entries returns the entries of the catalog on disk, by their digest.
func (t Tree) Entries() map[string]catalog.Entry { return catalog.ByDigest(t.readCatalog()) }

func (t Tree) readCatalog() []byte {
	data, _ := os.ReadFile(t.OnDisk(t.CatalogFile())) // one that cannot be read is written anew
	return data
}

// syncCatalog makes the catalog hold the bundles that need not wait for a missing minor, as far as the mode allows.
func (t Tree) syncCatalog(folders Folders) (TreeCatalog, error) {
	current, outdated := folders.byOperator()
	versions, waiting := graph.Releasable(current, nil, t.Config.Catalog.AcceptGaps)
	if len(versions) == 0 {
		return TreeCatalog{}, nil
	}
	entries := catalog.Entries{}
	for _, v := range versions {
		entries[v] = *folders[v].Entry
	}

	content, err := catalog.New(t.Config, entries)
	if err != nil {
		return TreeCatalog{}, err
	}
	data, err := content.YAML()
	if err != nil {
		return TreeCatalog{}, err
	}

	result := TreeCatalog{YAML: data, Changed: !bytes.Equal(data, t.readCatalog()), Waiting: waiting, Outdated: outdated, Unmatched: content.Unmatched}
	if result.Changed && t.Mode == Write {
		return result, fileset.WriteFile(t.OnDisk(t.CatalogFile()), data)
	}
	return result, nil
}

// byOperator sets apart the bundles whose operator is older than that of an earlier version.
func (f Folders) byOperator() (current, outdated []version.Version) {
	newest := 0
	for _, v := range f.Versions() {
		switch folder := f[v]; {
		case folder.Entry == nil:
		case folder.Generation < newest:
			outdated = append(outdated, v)
		default:
			newest = folder.Generation
			current = append(current, v)
		}
	}
	return current, outdated
}
