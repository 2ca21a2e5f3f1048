package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// Catalog is anyone's catalog, with all that a command may use of the outside world. It needs no config.
// Its image is published as a chart project's is: with a log, merges, signatures and dry runs.
type Catalog struct {
	// Address names its image, unless it is a Folder of files, or one file.
	Address registry.Address
	Folder  string
	// Package is the one to work on. It may be empty.
	Package string

	ToolVersion, CacheDir string
	Registry              *registry.Client
	Progress              stage.Progress
}

// EditOptions say how a catalog is changed.
type EditOptions struct {
	// Target's Registry is where bundle folders are pushed.
	Target
	// ImageOptions serve a new catalog, or one that is to have another base.
	ImageOptions
	// Skip names the suites and rules that are not to stop the change.
	Skip []string
}

// draft is one attempt's change of a catalog.
type draft struct {
	*fbc.Catalog
	report *Editing
	// before is what is published. A folder has nothing there.
	before publish.Snapshot
	// repositories are those that send writes to, before the catalog names their images.
	repositories []string
	send         func(publish.Pusher) error
	// bases gives those of the new image. If it is nil, they are the published catalog's.
	bases func() ([]oci.Base, oci.About, error)
}

// edit has change work on the catalog, and writes the result. It may call change again, with a newer catalog.
func (c *Catalog) edit(ctx context.Context, options EditOptions, pull fbc.Pull, change func(*draft) error) (*Editing, error) {
	if c.Folder != "" {
		return c.editFolder(ctx, options, pull, change)
	}
	if c.Address.Digest != "" {
		return newEditing(options.DryRun), fmt.Errorf("%s cannot change, because a digest never moves: name the catalog by its tag", c.Address)
	}

	var report, logged *Editing
	err := contest{
		client: c.Registry, progress: c.Progress,
		change: func(client *registry.Client) (err error) {
			report, err = c.editImage(ctx, client, options, change)
			if errors.Is(err, publish.ErrOvertaken) && logged == nil {
				logged = report
			}
			return err
		},
		settle: func(client *registry.Client) error {
			_, err := c.editImage(ctx, client, options, func(*draft) error { return nil })
			return err
		},
	}.run()

	switch {
	case err != nil:
		report.Bundles = []EditedBundle{}
	case logged != nil && !report.changesAny():
		report.Bundles = logged.Bundles // a rival has built on that attempt's catalog
	}
	return report, err
}

func (c *Catalog) editImage(ctx context.Context, client *registry.Client, options EditOptions, change func(*draft) error) (*Editing, error) {
	d := &draft{report: newEditing(options.DryRun)}
	mayPush := func() error {
		if options.DryRun || c.Address.Folder != "" {
			return nil
		}
		return publish.CheckPermissions(ctx, client, append(d.repositories, c.Address.Repos.Catalog))
	}
	work := func(before publish.Snapshot) error {
		if err := options.mayBuildOn(ctx, before); err != nil {
			return err
		}
		d.Catalog, d.before = fbc.InImage(before.Catalog.Rest), before
		if err := change(d); err != nil {
			return err
		}
		return c.publish(ctx, d, options, mayPush)
	}
	read := func(from registry.Store) (publish.Snapshot, error) {
		reader := publish.Reader{Client: from, Repos: c.Address.Repos}
		found, err := reader.Catalog(ctx)
		return publish.Snapshot{Catalog: found, Reader: reader}, err
	}

	if c.Address.Folder != "" {
		return d.report, inLayout(c.Address.Folder, options.DryRun, func(layout *registry.Layout) error {
			before, err := read(layout)
			if err != nil {
				return err
			}
			return work(before)
		})
	}
	before, err := readOrCreate(client, options.DryRun, mayPush, read)
	if err != nil {
		return d.report, err
	}
	return d.report, work(before)
}

// publish sends the draft's images, and the catalog last.
func (c *Catalog) publish(ctx context.Context, d *draft, options EditOptions, mayPush func() error) error {
	before, found := d.before, d.before.Catalog
	next := catalog.Plan{State: catalog.State{Rest: d.Files(), Record: nextImageRecord(found, options, d.bases != nil)}}
	sameBase := options.CatalogBase == "" || options.CatalogBase == found.Record.Base
	next.Unchanged = next.HasSameRest(found.State) && sameBase && !found.Forked()
	image := &CatalogImage{
		Image: c.Address.String(), Permanent: c.Address.Shown(found.Permanent), Digest: found.Digest,
		Updated: !next.Unchanged || !found.IsServed(), SignedBy: found.Record.SignedBy,
	}
	d.report.Notes = append(d.report.Notes, logNotes(before.Reader, found)...)

	var err error
	if image.Updated {
		if err := options.mayReplace(ctx, before); err != nil {
			return err
		}
		err = mayPush()
	}
	pusher := c.pusher(before.Reader, options.Target)
	if err == nil && d.send != nil && !options.DryRun {
		err = d.send(pusher)
	}

	switch {
	case err != nil || !image.Updated:
	case next.Unchanged:
		err = catchUp(ctx, pusher, found, options.Target)
	default:
		image.SignedBy, image.Permanent = next.Record.SignedBy, ""
		image.Digest, err = inTempDir(func(dir string) (string, error) {
			pusher.Layers = oci.Packer{Dir: dir}
			return c.pushCatalog(ctx, pusher, next, d, options)
		})
		if image.Digest != "" {
			image.Permanent = c.Address.Shown(pusher.Permanent(next.State, image.Digest))
		}
	}
	if err == nil {
		d.report.Catalog = image
	}
	return err
}

// nextImageRecord keeps the base unless told otherwise, because clusters depend on it.
func nextImageRecord(before publish.Catalog, options EditOptions, hasBases bool) catalog.Record {
	next := before.Record
	next.Generation++
	next.Lineage, next.SignedBy = before.Lineage, options.signedBy()
	switch {
	case hasBases:
		next.Base = catalog.KeptBase
	case before.Digest == "" || options.CatalogBase != "":
		next.Base, next.BaseChosen = cmp.Or(options.CatalogBase, publish.DefaultBase()), options.CatalogBase == catalog.NoBase
		next.Platforms = slices.Compact(slices.Sorted(slices.Values(slices.Concat(next.Platforms, options.platforms().List))))
	}
	return next
}

// pushCatalog returns no digest in a dry run.
func (c *Catalog) pushCatalog(ctx context.Context, pusher publish.Pusher, next catalog.Plan, d *draft, options EditOptions) (string, error) {
	before, find := d.before, d.bases
	if find == nil {
		record := next.Record
		if before.Catalog.Digest != "" && options.CatalogBase == "" {
			record.Base = catalog.KeptBase // whatever it is called, it need not be compiled or pulled again
		}
		find = func() ([]oci.Base, oci.About, error) { return c.bases(options).Next(ctx, before, record) }
	}
	bases, about, err := find()
	if err != nil || options.DryRun {
		return "", err
	}

	artifact, err := publish.PackWhole(next, pusher.Layers, bases, about)
	if err != nil {
		return "", err
	}
	digest, err := artifact.Digest()
	if err != nil {
		return "", err
	}
	return digest.String(), pusher.Push(ctx, nil, next, artifact, before.Catalog)
}

func (c *Catalog) bases(options EditOptions) publish.Bases {
	return publish.Bases{
		Client: c.Registry, Progress: c.Progress, Platforms: options.platforms(),
		CacheDir: c.CacheDir, ToolVersion: c.ToolVersion, DryRun: options.DryRun,
	}
}

func (c *Catalog) pusher(reader publish.Reader, target Target) publish.Pusher {
	return publish.Pusher{Reader: reader, Progress: c.Progress, Signer: c.signer(target, sign.Built), MayServe: target.mayServe}
}

func (c *Catalog) signer(target Target, occasion sign.Occasion) *sign.Signer {
	if target.SignKey == nil {
		return nil
	}
	return &sign.Signer{Key: target.SignKey, ToolVersion: c.ToolVersion, Occasion: occasion, DryRun: target.DryRun}
}
