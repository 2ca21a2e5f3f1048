package project

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// stale returns the versions that have a folder, and are not among the wanted ones.
func (t Tree) stale(wanted []version.Version) ([]version.Version, error) {
	folders, err := os.ReadDir(t.OnDisk(t.Bundles()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	var stale []version.Version
	for _, folder := range folders {
		v, err := version.Parse(folder.Name())
		ours := err == nil && v.String() == folder.Name() && folder.IsDir()
		if ours && !slices.Contains(wanted, v) {
			stale = append(stale, v)
		}
	}
	return stale, nil
}

// remove deletes a version's folder, as far as the mode allows.
func (t Tree) remove(v version.Version) error {
	if t.Mode == Check {
		return nil
	}
	existing, err := t.Read(v)
	if err != nil {
		return err
	}
	if err := t.refuseForeign(v, existing, nil); err != nil {
		return err
	}
	if t.Mode != Write {
		return nil
	}
	return stage.Fatal(fileset.RemoveDir(t.OnDisk(t.Bundle(v))))
}

// sweep removes what a killed run had half written. It is safe only while no other run can write.
func (p Paths) sweep() error {
	isVersion := func(name string) bool {
		_, err := version.Parse(name)
		return err == nil
	}
	isVendored := func(name string) bool { return name == "lock.yaml" || path.Ext(name) == ".tgz" }

	return errors.Join(
		fileset.Sweep(p.OnDisk(p.Charts()), isVendored),
		fileset.Sweep(p.OnDisk(p.Bundles()), isVersion),
		fileset.Sweep(p.OnDisk(p.Catalog()), func(name string) bool { return name == catalog.FileName }),
		fileset.Sweep(p.Dir, func(name string) bool { return name == LayoutDir }),
	)
}
