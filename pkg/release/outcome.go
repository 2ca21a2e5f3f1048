package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// Outcome is what the reports of the commands that work on a published catalog share. Their JSON is the output of "-o json".
type Outcome struct {
	DryRun   bool     `json:"dryRun"`
	Warnings []string `json:"warnings"`
	Notes    []string `json:"notes"`
	// Error is empty unless the command failed.
	Error string `json:"error"`
}

// NewOutcome has empty lists, so that scripts never meet a null where they expect a list.
func NewOutcome(dryRun bool) Outcome {
	return Outcome{DryRun: dryRun, Warnings: []string{}, Notes: []string{}}
}

// Common returns the part that every report has.
func (o *Outcome) Common() *Outcome { return o }

func (o *Outcome) warn(format string, args ...any) {
	o.Warnings = append(o.Warnings, fmt.Sprintf(format, args...))
}

func (o *Outcome) note(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

// existing reads the catalog of a place that must have one.
func (p *Project) existing(ctx context.Context, place registry.Place) (publish.Reader, publish.Catalog, error) {
	reader := publish.ReaderFor(p.Config, place.Namespace, p.Registry)
	if place.Folder != "" {
		layout, err := registry.OpenLayout(place.Folder)
		if err != nil {
			return reader, publish.Catalog{}, err
		}
		reader.Client = layout
	}

	found, err := reader.Catalog(ctx)
	switch {
	case errors.Is(err, registry.ErrDenied):
		err = fmt.Errorf("%w\nCheck the name and your login", err)
	case err == nil && len(found.Entries) == 0:
		err = fmt.Errorf("%s has no catalog of %s: check the name, and --config", place, p.Config.Package)
	case err == nil:
		err = reader.CheckNames(found.State)
	}
	return reader, found, err
}

func describeCatalog(reader publish.Reader, found publish.Catalog) CatalogImage {
	own := reader.Own(found)
	return CatalogImage{Image: reader.Repos.Latest(), Permanent: own.Tag, Digest: found.Digest, Head: own.Version, SignedBy: found.Record.SignedBy}
}
