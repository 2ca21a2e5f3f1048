package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Promote puts a bundle, which is named or given by its version, into more channels.
func (c *Catalog) Promote(ctx context.Context, bundle string, to Placing, options EditOptions) (*Editing, error) {
	source := &bundles{Catalog: c, skip: options.Skip}
	return c.edit(ctx, options, source.puller(ctx), func(d *draft) error {
		return c.editPackageOf(d, bundle, func(p *fbc.Package) error {
			name, err := p.Named(bundle)
			if err != nil {
				return err
			}
			if err := p.Promote(name, to.Channels); err != nil {
				return err
			}
			return source.finish(ctx, d, p, []string{name}, to.DefaultChannel)
		})
	})
}

func (c *Catalog) editPackageOf(d *draft, bundle string, change func(*fbc.Package) error) (err error) {
	if len(d.Files()) == 0 {
		return fmt.Errorf("there is no catalog at %s", cmp.Or(c.Folder, c.Address.String()))
	}
	name := c.Package
	if name == "" {
		name, err = d.PackageOf(bundle)
		if err != nil {
			return err
		}
	}

	return d.Edit(name, func(p *fbc.Package) error {
		if !p.Exists() {
			return fmt.Errorf("the catalog has no package %q", name)
		}
		return change(p)
	})
}

// Withdraw takes bundles of one package out of the catalog, or puts them back. They are named, given by their
// versions, or in the request's range.
func (c *Catalog) Withdraw(ctx context.Context, named []string, request catalog.WithdrawRequest, options EditOptions) (*Editing, error) {
	source := &bundles{Catalog: c, skip: options.Skip}
	return c.edit(ctx, options, nil, func(d *draft) error {
		return c.editPackageOf(d, cmp.Or(append(named, request.Versions.String())...), func(p *fbc.Package) error {
			names, err := chooseBundles(p, named, request.Versions)
			if err != nil {
				return err
			}
			for _, name := range names {
				if request.Undo {
					err = p.Restore(name)
				} else {
					err = p.Withdraw(name, request.Reason)
				}
				if err != nil {
					return err
				}
			}

			d.report.describeWithdrawals(p, names)
			return allowStranding(source.checkUpgrades(ctx, p, d.report), request.Strand, &d.report.Outcome)
		})
	})
}

// allowStranding makes a warning of a refusal that --strand overrules.
func allowStranding(refusal error, strand bool, report *Outcome) error {
	switch {
	case refusal == nil || errors.Is(refusal, context.Canceled):
		return refusal
	case !strand:
		return fmt.Errorf("%w\nTo go ahead, give --strand", refusal)
	}
	report.warn("Going ahead, although %v", refusal)
	return nil
}

func chooseBundles(p *fbc.Package, named []string, versions version.Range) ([]string, error) {
	var names []string
	for _, each := range named {
		name, err := p.Named(each)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	if versions.IsZero() {
		return names, nil
	}

	for _, e := range p.Known() {
		if v, err := version.Parse(e.Version.FinalizeVersion()); err == nil && versions.Spans(v) {
			names = append(names, e.Name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the package %s has no version in %q", p.Name, versions)
	}
	return names, nil
}

func (e *Editing) describeWithdrawals(p *fbc.Package, names []string) {
	for _, name := range names {
		e.describe(p, name)
	}
	for i, b := range e.Bundles {
		if b.Action == Added {
			e.Bundles[i].Action = Restored
		}
	}
	for _, c := range p.Before.Channels {
		if _, err := p.Channel(c.Name); err != nil {
			e.warn("No bundle is left in %s. A subscription to that channel must switch to %s.", c.Name, p.DefaultChannel)
		}
	}
}
