package release

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
)

func (c *Catalog) editFolder(ctx context.Context, options EditOptions, pull fbc.Pull, change func(*draft) error) (*Editing, error) {
	d := &draft{report: newEditing(options.DryRun)}
	err := c.changeFiles(ctx, d, options, pull, change)
	if err != nil {
		d.report.Bundles, d.report.Files = []EditedBundle{}, []string{}
	}

	// A package that is both in a template and rendered is changed twice.
	d.report.Notes, d.report.Warnings = slices.Compact(d.report.Notes), slices.Compact(d.report.Warnings)
	return d.report, err
}

func (c *Catalog) changeFiles(ctx context.Context, d *draft, options EditOptions, pull fbc.Pull, change func(*draft) error) error {
	dir, only := c.Folder, "."
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir, only = filepath.Dir(dir), filepath.Base(dir)
	}
	unlock, err := project.LockFolder(ctx, dir, c.Progress)
	if err != nil {
		return err
	}
	defer unlock()

	before, err := fileset.ReadWithin(dir, publish.MaxCatalog, only)
	if err != nil {
		return err
	}
	d.Catalog = fbc.InFolder(before, pull)
	if err := change(d); err != nil {
		return err
	}

	after := d.Files()
	changed := after.Changes(before)
	for _, name := range changed {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := os.Lstat(file); err == nil && before[name] == nil {
			return fmt.Errorf("the package would go into %s, which is there already: give --catalog the whole folder", file)
		}
		d.report.Files = append(d.report.Files, file)
	}
	if options.DryRun {
		return nil
	}

	if d.send != nil {
		if err := publish.CheckPermissions(ctx, c.Registry, d.repositories); err != nil {
			return err
		}
		if err := d.send(c.pusher(publish.Reader{Client: c.Registry}, options.Target)); err != nil {
			return err
		}
	}
	for i, file := range d.report.Files {
		if linked, err := filepath.EvalSymlinks(file); err == nil {
			file = linked
		}
		if err := fileset.WriteFile(file, after[changed[i]]); err != nil {
			return err
		}
	}
	return nil
}
