package worktree

import (
	"bytes"
	"os"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Catalog is the project's catalog, as the run leaves it. It names its images by tag, in the config's registry.
type Catalog struct {
	YAML []byte
	// Changed says that the file on disk held something else.
	Changed bool
	Waiting []graph.Waiting
	// Unmatched names the config's deprecations that fit nothing in it.
	Unmatched []string
}

// Entries returns the entries of the catalog on disk, by their digest.
func (t Tree) Entries() map[string]catalog.Entry { return catalog.ByDigest(t.readCatalog()) }

func (t Tree) readCatalog() []byte {
	data, _ := os.ReadFile(t.OnDisk(t.CatalogFile())) // one that cannot be read is written anew
	return data
}

// SyncCatalog makes the catalog hold the entries that need not wait for a missing minor, as far as the mode allows.
func (t Tree) SyncCatalog(entries catalog.Entries) (Catalog, error) {
	versions, waiting := graph.Admit(entries.Versions(), nil, t.Config.Catalog.AcceptGaps)
	if len(versions) == 0 {
		return Catalog{}, nil
	}
	admitted := catalog.Entries{}
	for _, v := range versions {
		admitted[v] = entries[v]
	}

	content, err := catalog.New(t.Config, admitted)
	if err != nil {
		return Catalog{}, err
	}
	data, err := content.YAML()
	if err != nil {
		return Catalog{}, err
	}

	result := Catalog{YAML: data, Changed: !bytes.Equal(data, t.readCatalog()), Waiting: waiting, Unmatched: content.Unmatched}
	if result.Changed && t.Mode == Write {
		return result, fileset.WriteFile(t.OnDisk(t.CatalogFile()), data)
	}
	return result, nil
}
