// Package check runs named rules over bundles and catalogs as they are written, and gives findings.
// The work is done in pkg/internal/lint.
package check

import (
	"context"
	"io"
	"io/fs"
	"path"

	"github.com/agones-operator/agones-olm/pkg/internal/lint"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/format"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rules/release"
)

// Waiver sets aside the findings of one rule. Reports count them and repeat the reason.
type Waiver struct {
	Rule, Reason string
	// File and Object narrow the waiver, and may have the wildcards of path.Match. File is the end of the path of a file
	// or folder. Object is KIND/NAME: a finding's own Object, or one that its message names.
	File, Object string
}

// Options chooses the rules.
type Options struct {
	// Select names suites and rules. Empty selects every suite that is not optional.
	Select  []string
	Waivers []Waiver
	// Against holds earlier catalogs, whose versions must keep an upgrade path, whatever is selected.
	Against []Target
}

// Release is one of the project's own versions. Dir and Archive name its bundle's folder and its chart in findings.
// It has the Config, the chart's Analysis and the Bundle, or else an Err that says why the chart did not render.
// Previous is the release that clusters upgrade from, if there is one.
type Release = release.Release

// Checker runs the chosen rules. It is safe for concurrent use.
type Checker struct{ inner lint.Checker }

// New returns a Checker, or an error that names what is wrong with the options.
func New(options Options) (*Checker, error) {
	var waivers []lint.Waiver
	for _, waiver := range options.Waivers {
		waivers = append(waivers, lint.Waiver(waiver))
	}

	inner, err := lint.New(lint.Options{Select: options.Select, Waivers: waivers, Against: innerTargets(options.Against)})
	if err != nil {
		return nil, err
	}
	return &Checker{inner: *inner}, nil
}

// Bundle checks the registry+v1 bundle at the root of fsys. Findings name their files under name.
func (c *Checker) Bundle(name string, fsys fs.FS) Report {
	source := load.Source{Name: name, Folder: path.Base(name)}
	return Report(c.inner.Bundle(load.ReadBundle(source, fsys)))
}

// Catalog checks the file-based catalog in fsys. Its entries are compared with the bundles
// that the given reports are about, which are not read again. The result holds none of their findings.
func (c *Checker) Catalog(name string, fsys fs.FS, bundles ...Report) Report {
	return Report(c.inner.Catalog(load.ReadCatalog(name, fsys), innerReports(bundles)...))
}

// Submission checks an operator's folder of a community repository, operators/PACKAGE, and every bundle in it.
// name must end in the folder's own name. The community suite runs only if it is selected.
func (c *Checker) Submission(name string, fsys fs.FS) Report {
	operator := load.ReadOperatorFolder(name, path.Base(name), fsys)
	return Report(c.inner.Operator(operator, ""))
}

// Release runs the release suite.
func (c *Checker) Release(r *Release) Report {
	return Report(c.inner.Run(release.Version{Release: r}))
}

// Edge runs only the rules about the upgrade from one release to another. Where a release has no Analysis,
// as when only its published bundle is known, they check what the bundle shows. Previous is ignored.
func (c *Checker) Edge(from, to *Release) Report {
	return Report(c.inner.Run(release.Edge{From: from, To: to}))
}

// Targets checks them all, compares the catalogs with the bundles, and checks each upgrade between two of those.
func (c *Checker) Targets(ctx context.Context, targets []Target) (Report, error) {
	report, err := c.inner.Targets(ctx, innerTargets(targets))
	return Report(report), err
}

// Selectable returns the names of all suites, then of all rules.
func Selectable() []string { return lint.Selectable() }

// WriteRules describes every suite and rule, for a terminal.
func WriteRules(w io.Writer) error { return format.WriteRules(w, lint.Suites) }
