package fbc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Catalog is a whole catalog, whose packages are changed one at a time.
type Catalog struct {
	files fileset.Set
	// records are an image's files that opm does not read. A folder has none, and may have templates.
	records fileset.Set
	pull    Pull
}

// Pull returns the files of the bundles in some images.
type Pull func(images []string) ([]fileset.Set, error)

// InImage takes the files of a catalog's image.
func InImage(files fileset.Set) *Catalog {
	records := fileset.Set{}
	maps.Copy(records, files)
	maps.DeleteFunc(records, func(name string, _ []byte) bool { return strings.HasPrefix(name, oci.ConfigsDir+"/") })
	return &Catalog{files: files.Sub(oci.ConfigsDir), records: records}
}

// InFolder takes the files of a folder. A template's bundles are pulled if the folder does not have them.
func InFolder(files fileset.Set, pull Pull) *Catalog {
	return &Catalog{files: maps.Clone(files), pull: pull}
}

// Files returns what the image or the folder is to hold.
func (c *Catalog) Files() fileset.Set {
	if c.records == nil {
		return c.files
	}
	files := c.files.Under(oci.ConfigsDir)
	maps.Copy(files, c.records)
	return files
}

// ReleasedError refuses to change a package that a chart project makes from its config.
type ReleasedError struct{ Package string }

func (e ReleasedError) Error() string {
	return fmt.Sprintf("a chart project releases %s, and only that project can change it: run the command there, or give its --config", e.Package)
}

// Edit changes a package. Where a folder has it both in a template and rendered, it changes the two, the template last.
func (c *Catalog) Edit(name string, change func(*Package) error) error {
	if strings.Contains(name, "/") {
		return fmt.Errorf("%q is no package's name", name)
	}
	if c.records[catalog.ReleaseRecordFile(name)] != nil {
		return ReleasedError{name}
	}
	views, err := c.open(name)
	if err != nil {
		return err
	}

	changed := fileset.Set{}
	for _, p := range views {
		if err := change(p); err != nil {
			return err
		}
		files, err := p.Save()
		if err != nil {
			return err
		}
		maps.Copy(changed, files)
	}
	maps.Copy(c.files, changed)
	return c.remember(name, views[0].History)
}

// Renders reports whether the catalog has a package outside its templates.
func (c *Catalog) Renders(name string) bool {
	p, err := Open(c.files, name)
	return err == nil && p.Exists()
}

func (c *Catalog) open(name string) ([]*Package, error) {
	rendered, err := Open(c.files, name)
	if err != nil {
		return nil, err
	}
	if c.records != nil {
		rendered.History, err = c.history(name)
		return []*Package{rendered}, err
	}

	all, chosen, err := templates(c.files, name)
	if len(chosen) == 0 && !rendered.Exists() {
		chosen = all
	}
	switch {
	case err != nil || len(chosen) == 0:
		return []*Package{rendered}, cmp.Or(err, refuseSemverTemplate(c.files))
	case len(chosen) > 1:
		return nil, fmt.Errorf("%s could go into any of the templates %s: give --catalog one of them", name, strings.Join(chosen, ", "))
	}

	template, err := openTemplate(c.files, chosen[0], name, c.renderLacking)
	if !rendered.Exists() {
		return []*Package{template}, err
	}
	return []*Package{rendered, template}, err
}

var semverSchema = regexp.MustCompile(`(?m)^[\s{]*"?[Ss]chema"?\s*:\s*["']?olm\.semver`)

// refuseSemverTemplate refuses a change that the next render of such a template would undo.
func refuseSemverTemplate(files fileset.Set) error {
	for _, name := range files.Names() {
		if bytes.Contains(files[name], []byte("olm.semver")) && semverSchema.Match(yamldoc.UTF8(files[name])) {
			return fmt.Errorf("%s is a semver template, from which opm makes the channels: list the bundle's image there, or give --catalog a rendered catalog", name)
		}
	}
	return nil
}

// renderLacking takes from the folder the bundles that it has.
func (c *Catalog) renderLacking(images []string) ([]declcfg.Bundle, error) {
	if len(images) == 0 {
		return nil, nil
	}

	var found []declcfg.Bundle
	lacking := slices.Clone(images)
	err := scan(c.files, declcfg.SchemaBundle, func(b blob) error {
		if b.Schema != declcfg.SchemaBundle || b.inTemplate {
			return nil
		}
		var bundle declcfg.Bundle
		err := json.Unmarshal(b.Blob, &bundle)
		if i := slices.Index(lacking, bundle.Image); i >= 0 {
			found, lacking = append(found, bundle), slices.Delete(lacking, i, i+1)
		}
		return err
	})
	if err != nil {
		return nil, err
	}

	pulled, err := c.pull(lacking)
	if err != nil {
		return nil, err
	}
	for i, files := range pulled {
		rendered, err := Render(files)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", lacking[i], err)
		}
		found = append(found, rendered.Blob(lacking[i], false))
	}
	return found, nil
}

func historyFile(pkg string) string { return path.Join(catalog.HistoryDir, pkg+".json") }

func (c *Catalog) history(pkg string) (h History, err error) {
	if data := c.records[historyFile(pkg)]; data != nil {
		err = json.Unmarshal(data, &h)
	}
	if data := c.records[catalog.ReleaseRecordFile(pkg)]; data != nil {
		var record catalog.Record
		record, err = catalog.ParseRecord(data)
		for _, v := range record.History().Withdrawn {
			h.Withdrawn = append(h.Withdrawn, Withdrawal{Name: v.CSVName(pkg), Reason: record.Withdrawn[v].Reason})
		}
	}
	if err != nil {
		return History{}, fmt.Errorf("reading the record of %s: %w", pkg, err)
	}
	return h, nil
}

func (c *Catalog) remember(pkg string, h History) (err error) {
	switch {
	case c.records == nil:
	case len(h.Withdrawn) == 0 && !h.Mirrored:
		delete(c.records, historyFile(pkg))
	default:
		slices.SortFunc(h.Withdrawn, func(a, b Withdrawal) int { return cmp.Compare(a.Name, b.Name) })
		c.records[historyFile(pkg)], err = marshal(h)
	}
	return err
}

// Packages reads the rendered package of that name or, with no name, all of them in order.
func (c *Catalog) Packages(only string) ([]*Package, error) {
	byName := map[string][]blob{}
	err := scan(c.files, only, func(b blob) error {
		if name := b.owner(); !b.inTemplate && name == cmp.Or(only, name) {
			byName[name] = append(byName[name], b)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	var packages []*Package
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		p := &Package{files: c.files, blobs: byName[name]}
		if err := p.decode(name, nil); err != nil {
			return nil, err
		}
		p.History, err = c.history(name)
		if err != nil {
			return nil, err
		}
		if p.Exists() {
			packages = append(packages, p)
		}
	}
	if only != "" && len(packages) == 0 {
		return nil, fmt.Errorf("the catalog has no package %q", only)
	}
	return packages, nil
}

// PackageOf returns the one package that has or had a bundle of that name, or else the catalog's only package.
func (c *Catalog) PackageOf(bundle string) (string, error) {
	var all, having []string
	visit := func(b blob) error {
		if b.Schema != declcfg.SchemaChannel {
			return nil
		}
		var channel declcfg.Channel
		if err := json.Unmarshal(b.Blob, &channel); err != nil {
			return err
		}
		history, err := c.history(b.Package)

		all = append(all, b.Package)
		_, had := history.Withdrawal(bundle)
		if had || slices.ContainsFunc(channel.Entries, func(e declcfg.ChannelEntry) bool { return e.Name == bundle }) {
			having = append(having, b.Package)
		}
		return err
	}
	if err := errors.Join(scan(c.files, declcfg.SchemaChannel, visit), scanTemplates(c.files, visit)); err != nil {
		return "", err
	}

	for _, names := range [][]string{having, all} {
		if distinct := slices.Compact(slices.Sorted(slices.Values(names))); len(distinct) == 1 {
			return distinct[0], nil
		}
	}
	return "", fmt.Errorf("%q is not the name of a bundle in one of the catalog's packages: check it, or give --package", bundle)
}
