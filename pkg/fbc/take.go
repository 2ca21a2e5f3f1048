package fbc

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Take makes the catalog a mirror of a source's package or, with no name, of all its packages and the blobs of none.
// What the mirror has withdrawn stays withdrawn, whatever the source offers.
// It calls finish with each package as it is to be, as the source has it, and as it was.
func (c *Catalog) Take(source *Catalog, pkg string, finish func(next, from, before *Package) error) error {
	packages, sourceErr := source.Packages(pkg)
	mirrored, err := c.Packages("")
	if err := errors.Join(sourceErr, err); err != nil {
		return err
	}

	isTaken := func(name string) bool {
		return slices.ContainsFunc(packages, func(p *Package) bool { return p.Name == name }) || name == pkg
	}
	theirs, theirErr := only(source.files, isTaken)
	ours, ourErr := only(c.files, func(name string) bool { return !isTaken(name) })
	if err := errors.Join(theirErr, ourErr); err != nil {
		return err
	}
	for _, name := range theirs.Names() {
		ours[freeName(ours, name)] = theirs[name]
	}
	c.files = ours

	for _, p := range packages {
		before := &Package{}
		if i := slices.IndexFunc(mirrored, func(other *Package) bool { return other.Name == p.Name }); i >= 0 {
			before = mirrored[i]
		}
		err := c.Edit(p.Name, func(next *Package) error {
			if err := next.follow(before, p.History); err != nil {
				return err
			}
			return finish(next, p, before)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// follow makes a source's package the successor of the mirror's.
func (p *Package) follow(before *Package, source History) error {
	if len(before.Bundles) > 0 && !before.Mirrored {
		return fmt.Errorf("the destination has a package %s of its own, which the mirror would replace", p.Name)
	}
	p.Mirrored = true
	for _, gone := range before.Withdrawn {
		if err := p.Withdraw(gone.Name, gone.Reason); err != nil {
			return err
		}
	}
	for _, gone := range source.Withdrawn {
		if _, known := p.Withdrawal(gone.Name); !known {
			p.Withdrawn = append(p.Withdrawn, Withdrawal{Name: gone.Name, Reason: gone.Reason})
		}
	}

	for _, b := range before.Bundles {
		had, _ := before.Entry(b.Name)
		_, isWithdrawn := p.Withdrawal(b.Name)
		now, stays := p.Bundle(b.Name)
		if stays && now.Image != b.Image {
			return fmt.Errorf("%s is %s in the mirror, and %s in the source, and clusters that have that name would never get the change", b.Name, b.Image, now.Image)
		}
		if !stays && !isWithdrawn && had.Compare(p.newest()) > 0 {
			return fmt.Errorf("the mirror has %s, which is newer than all that the source has: mirror from a newer source, or withdraw it first", b.Name)
		}
	}
	return nil
}

// only returns a rendered catalog with the blobs of some packages. It drops the files that opm would not read.
func only(files fileset.Set, keep func(pkg string) bool) (fileset.Set, error) {
	kept, dropped := fileset.Set{}, edits{}
	err := scan(files, "", func(b blob) error {
		switch {
		case b.inTemplate:
		case keep(b.owner()):
			kept[b.file] = files[b.file]
		default:
			dropped.remove(b)
		}
		return nil
	})

	maps.DeleteFunc(dropped, func(name string, _ []edit) bool { return kept[name] == nil })
	maps.Copy(kept, dropped.apply(files))
	return kept, err
}
