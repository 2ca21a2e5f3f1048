package project

import "github.com/agones-operator/agones-olm/pkg/stage"

// Finished is what a run has done to the tree, apart from the folders of its versions.
type Finished struct {
	// Changed lists the paths that differed.
	Changed []string
	// Unremoved holds the stale folders that had to stay, with the reason.
	Unremoved []stage.Result[struct{}]
	Catalog   TreeCatalog
}

// Finish removes the bundles that no chart gives any more, and writes the project's catalog, as far as the mode allows.
// When it fails, it still returns what it got to.
func (t Tree) Finish(generated Folders) (Finished, error) {
	var done Finished
	if t.Mode == Respect {
		return done, nil
	}

	stale, err := t.stale(generated.Versions())
	if err != nil {
		return done, stage.Fatal(err)
	}
	for _, v := range stale {
		switch err := t.remove(v); {
		case stage.IsFatal(err):
			return done, err
		case err != nil:
			done.Unremoved = append(done.Unremoved, stage.Result[struct{}]{Version: v, Err: err})
		default:
			done.Changed = append(done.Changed, t.Bundle(v))
		}
	}

	done.Catalog, err = t.syncCatalog(generated)
	if done.Catalog.Changed {
		done.Changed = append(done.Changed, t.CatalogFile())
	}
	return done, err
}
