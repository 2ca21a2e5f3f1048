package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
)

const copyIsNew = "the copy is a new image, which the source's signature does not cover"

// Mirror copies the catalog's packages, or one of them, with their bundles. The destination gets a catalog of the same
// name and tag, which is a new image. For a registry, it writes what a cluster needs to the folder filesDir.
func (c *Catalog) Mirror(ctx context.Context, request mirror.Request, filesDir string) (*Mirroring, error) {
	report := newMirroring(request, mirrored{})
	folder, err := mirror.OpenFolder(filesDir, path.Base(c.Address.Repos.Catalog))
	if err != nil {
		return report, err
	}
	request.Key, err = folder.Key(request)
	if err != nil {
		return report, err
	}
	source, err := c.verifiedSource(ctx, request)
	if err != nil {
		return report, err
	}

	far := *c
	far.Address = c.Address.In(request.Destination)
	job := mirror.Job{Request: request, From: mirror.Side{Reader: source.Reader}, Upstream: c.Registry, Progress: c.Progress}
	options := EditOptions{Target: Target{DryRun: request.DryRun, SignKey: request.SignKey}}
	options.DefaultPlatforms = RegistryPlatforms

	var done mirrored
	edited, err := far.edit(ctx, options, nil, func(d *draft) error {
		wanted, err := c.take(d, fbc.InImage(source.Catalog.Rest), request)
		if err != nil {
			return err
		}

		// One package does not change what serves the others.
		servedLike := source
		if c.Package != "" && d.before.Catalog.Digest != "" {
			servedLike = d.before
		}
		bases, about, err := c.bases(options).Kept(ctx, servedLike.Reader, servedLike.Catalog)
		if err != nil {
			return err
		}

		job.To.Reader = d.before.Reader
		copies, err := job.PlanCopies(ctx, wanted)
		done.Result = copies.Result
		done.Serves = oci.Serves(bases)
		d.send = func(publish.Pusher) error { return copies.Send(ctx) }
		d.bases = func() ([]oci.Base, oci.About, error) { return bases, about, nil }
		return err
	})
	if err != nil {
		return report, err
	}

	done.Warnings, done.VerifiedBy = edited.Warnings, options.publicKey()
	if source.Catalog.Record.SignedBy != "" && request.SignKey == nil {
		done.Warnings = append(done.Warnings, "The catalog is not signed, because "+copyIsNew+". --sign-key signs it.")
	}
	if request.Destination.Folder == "" {
		done, err = writeClusterFiles(job, folder, done.Result)
	}
	report = newMirroring(request, done)
	report.Catalog, report.Notes = edited.Catalog, edited.Notes
	return report, err
}

// verifiedSource signs nothing that neither a key nor a digest stands for.
func (c *Catalog) verifiedSource(ctx context.Context, request mirror.Request) (publish.Snapshot, error) {
	key := request.Key
	switch {
	case key != nil && request.SignKey == nil:
		return publish.Snapshot{}, errors.New(copyIsNew + ": give --sign-key, with a key of your own if the publisher's is not yours")
	case key == nil && request.SignKey != nil && c.Address.Digest == "":
		key = request.SignKey.PublicKey
	}

	source, err := c.existing(ctx)
	if err != nil {
		return source, err
	}
	if source.Catalog.Forked() {
		return source, fmt.Errorf("the history of %s has forked: run the last command there again, which merges it", c.Address)
	}
	verifier := publish.Verifier{Store: source.Reader.Client, Place: c.Address.Place, Key: key}
	if err := verifier.Require(ctx, []catalog.Image{ownImage(source)}); err != nil {
		return source, fmt.Errorf("nothing was copied, because %w\nGive the source's own --key; or, if it is unsigned and you trust it, name it by its digest", err)
	}
	return source, nil
}

// take changes the destination's draft, and returns the images that it then needs.
func (c *Catalog) take(d *draft, source *fbc.Catalog, request mirror.Request) ([]mirror.Wanted, error) {
	wanted := map[string]mirror.Wanted{}
	lacksOperands := false
	err := d.Take(source, c.Package, func(next, from, before *fbc.Package) error {
		next.WithOperands = next.WithOperands || request.Operands
		lacksOperands = lacksOperands || !next.WithOperands
		if next.WithOperands && from.Mirrored && !from.WithOperands {
			return fmt.Errorf("the source is a mirror of %s, so it must have been made with --operands too", next.Name)
		}
		for _, listed := range mirror.ImagesOf(next, next.WithOperands) {
			wanted[listed.Reference] = mirror.Wanted{Image: listed.Reference, InSource: from.Mirrored}
		}

		if len(before.Channels) == 0 {
			return nil
		}
		return allowStranding(next.KeepsPaths(before.Package), request.Strand, &d.report.Outcome)
	})
	if lacksOperands {
		d.report.note("The images that the bundles run were not copied. A cluster with no way out needs --operands.")
	}
	return slices.SortedFunc(maps.Values(wanted), func(a, b mirror.Wanted) int { return cmp.Compare(a.Image, b.Image) }), err
}
