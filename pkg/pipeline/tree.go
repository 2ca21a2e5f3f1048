package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// treeMode says what a run does about the generated files in the project.
type treeMode int

const (
	// respectTree refuses a version whose bundle on disk is not what would be packed.
	respectTree treeMode = iota
	writeTree
	// checkTree fails on any difference, and planTree only lists them.
	checkTree
	planTree
)

func writeMode(options Options) treeMode {
	switch {
	case options.Check:
		return checkTree
	case options.DryRun:
		return planTree
	}
	return writeTree
}

var errDrift = errors.New("the generated files differ from what the charts and the config give: run \"agones-olm generate\"")

func (r *run) readBundle(j *job) (fileset.Set, error) {
	if r.tree == respectTree && r.published.has(j.version) {
		return nil, nil
	}
	return fileset.ReadDir(r.onDisk(r.bundleDir(j.version)))
}

// keepBundle takes a job's catalog entry from the bundle on disk, if there is one.
func (r *run) keepBundle(j *job, existing fileset.Set) error {
	if len(existing) == 0 {
		return nil
	}
	csv, err := bundle.ReadCSV(existing)
	if err != nil {
		return err
	}
	return r.setEntry(j, csv)
}

func (r *run) setEntry(j *job, csv *v1alpha1.ClusterServiceVersion) error {
	entry, err := catalog.NewEntry(r.Config, csv, r.Config.BundleRepository(r.Config.Registry)+":"+j.version.Tag())
	j.entry = &entry
	return err
}

func (r *run) syncBundle(j *job, source *Source, existing fileset.Set) error {
	if err := r.setEntry(j, source.Bundle.CSV); err != nil || r.tree == respectTree && len(existing) == 0 {
		return err
	}
	dir := r.bundleDir(j.version)
	if j.created = len(existing) == 0; j.created {
		j.changed = []string{dir}
	} else {
		j.changed = source.Bundle.Files.Under(dir).Changes(existing.Under(dir))
	}
	switch {
	case len(j.changed) == 0 || r.tree == planTree:
		return nil
	case r.tree == writeTree:
		if err := source.Bundle.Files.WriteDir(r.onDisk(dir)); err != nil {
			return fatal{err}
		}
		return nil
	case r.packing == nil:
		return nil // finishTree reports all drift at once
	}
	return errDrift
}

// finishTree removes the bundles that nothing gives any more, and writes the project's catalog.
func (r *run) finishTree() error {
	if r.tree == respectTree {
		return nil
	}
	if err := r.removeStale(); err != nil {
		return err
	}
	if err := r.syncCatalog(); err != nil {
		if r.published == nil {
			return err
		}
		// The registry may hold what this folder lacks, and its catalog gets its own checks.
		r.summary.fail("generate", nil, err)
	}
	if r.tree == checkTree && len(r.summary.Changed) > 0 {
		return errDrift
	}
	return nil
}

// leftover matches the staging folder of a run that was killed.
var leftover = regexp.MustCompile(`^\.\d+\.\d+\.\d+.*\.\d+$`)

func (r *run) removeStale() error {
	entries, err := os.ReadDir(r.onDisk(r.bundlesDir()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	wanted := map[string]bool{}
	for _, j := range r.jobs {
		wanted[j.version.String()] = !j.obsolete
	}
	for _, entry := range entries {
		v, err := version.Parse(entry.Name())
		if ours := err == nil && v.String() == entry.Name() || leftover.MatchString(entry.Name()); !ours || wanted[entry.Name()] {
			continue
		}
		stale := path.Join(r.bundlesDir(), entry.Name())
		r.summary.Changed = append(r.summary.Changed, stale)
		if r.tree == writeTree {
			if err := os.RemoveAll(r.onDisk(stale)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) syncCatalog() error {
	entries := catalog.Entries{}
	for _, j := range r.jobs {
		if j.entry != nil {
			entries[j.version] = *j.entry
		}
	}
	_, waiting := graph.Admit(entries.Versions(), nil, r.Config.Catalog.AcceptGaps)
	for _, w := range waiting {
		delete(entries, w.Version)
	}
	if len(entries) == 0 {
		return nil
	}
	content, err := catalog.New(r.Config, entries)
	if err != nil {
		return err
	}
	if r.packing == nil {
		r.summary.Waiting = append(r.summary.Waiting, waiting...)
		for _, name := range content.Unmatched {
			r.summary.note("The config deprecates %s, which is not in this catalog.", name)
		}
	}
	data, err := content.YAML()
	if err != nil {
		return err
	}
	file := r.catalogFile()
	if existing, _ := os.ReadFile(r.onDisk(file)); bytes.Equal(existing, data) {
		return nil
	}
	r.summary.Changed = append(r.summary.Changed, file)
	if r.tree == writeTree {
		if err := fileset.WriteFile(r.onDisk(file), data); err != nil {
			return err
		}
	}
	r.treeChecked = r.checkCatalog(r.shown(r.CatalogDir()), data, r.summary.Report)
	return nil
}

// checkCatalog starts a check. The function that it returns waits for it, and adds its findings to the summary.
func (r *run) checkCatalog(name string, data []byte, bundles ...check.Report) func() error {
	if r.checker == nil {
		return func() error { return nil }
	}
	done := make(chan check.Report, 1)
	go func() { done <- r.checker.Catalog(name, fileset.Set{catalog.FileName: data}.FS(), bundles...) }()
	return func() error {
		report := <-done
		if r.summary.Report = check.Merge(r.summary.Report, report); report.Failed(r.options.Strict) {
			return fmt.Errorf("%s: %w", name, errFindings)
		}
		return nil
	}
}
