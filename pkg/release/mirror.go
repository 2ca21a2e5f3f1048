package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Mirroring is what "mirror" did or, in a dry run, would do.
type Mirroring struct {
	Outcome
	// Versions are the builds in the destination's catalog. Hops are those of them that only the graph needs.
	Versions []version.Version `json:"versions"`
	Hops     []version.Version `json:"hops"`
	// Copied names the images that the destination lacked, and Kept counts the others.
	Copied  []string      `json:"copied"`
	Kept    int           `json:"kept"`
	Catalog *CatalogImage `json:"catalog"`
	// Files are those for a cluster.
	Files []string `json:"files"`
}

// mirrored is what a run has copied, and the files that it has written for a cluster.
type mirrored struct {
	mirror.Result
	files []string
}

// Mirror copies a catalog and all that it leads to. For a registry, it writes what a cluster needs to the folder filesDir.
func (p *Project) Mirror(ctx context.Context, request mirror.Request, filesDir string) (*Mirroring, error) {
	done, err := inTempDir(func(dir string) (mirrored, error) {
		reader, found, err := p.existing(ctx, request.Source)
		if err != nil {
			return mirrored{}, err
		}
		if found.Forked() {
			return mirrored{}, fmt.Errorf("the history of %s has forked, so none of its catalogs holds every change: run a release there, which merges them", request.Source)
		}

		job := mirror.Job{
			Request:     request,
			From:        mirror.Side{Reader: reader, Catalog: found},
			Upstream:    p.Registry,
			Config:      p.Config,
			ToolVersion: p.ToolVersion,
			Layers:      oci.Packer{Dir: dir},
			Progress:    p.Progress,
		}
		if request.Destination.Folder != "" {
			return p.mirrorToFolder(ctx, job)
		}

		var done mirrored
		target := Target{Registry: request.Destination.Namespace, DryRun: request.DryRun, SignKey: request.SignKey}
		err = p.untilUncontested(ctx, target, func(p *Project) (err error) {
			done, err = p.mirrorToRegistry(ctx, job, filesDir)
			return err
		})
		return done, err
	})

	if errors.Is(err, publish.ErrRaced) {
		err = fmt.Errorf("%w: run again", err)
	}
	return p.describeMirroring(request, done), err
}

func (p *Project) mirrorToFolder(ctx context.Context, job mirror.Job) (mirrored, error) {
	var done mirrored
	run := func(layout *registry.Layout) (err error) {
		job.To.Reader = publish.ReaderFor(p.Config, registry.LayoutHost, layout)
		job.To.Catalog, err = job.To.Reader.Catalog(ctx)
		if err != nil {
			return err
		}
		done.Result, err = job.Run(ctx)
		return err
	}

	if err := inLayout(job.Destination.Folder, job.DryRun, run); err != nil {
		return mirrored{}, err
	}
	return done, nil
}

// inLayout gives work a folder of images, which it may change unless this is a dry run.
func inLayout(dir string, dryRun bool, work func(*registry.Layout) error) error {
	if !dryRun {
		return registry.EditLayout(dir, work)
	}
	layout, err := registry.OpenLayout(dir)
	if err != nil {
		return err
	}
	return work(layout)
}

func (p *Project) mirrorToRegistry(ctx context.Context, job mirror.Job, filesDir string) (mirrored, error) {
	folder, err := mirror.OpenFolder(filesDir, p.Config.Package)
	if err != nil {
		return mirrored{}, err
	}
	job.Key, err = folder.Key(job.Request)
	if err != nil {
		return mirrored{}, err
	}

	names := registry.RepositoriesIn(job.Destination.Namespace, p.Config)
	before, err := p.read(ctx, job.Destination.Namespace, job.DryRun, func() error { return publish.CheckPermissions(ctx, p.Registry, names.All()) })
	if err != nil {
		return mirrored{}, err
	}

	job.To = mirror.Side{Reader: before.Reader, Catalog: before.Catalog}
	copied, err := job.Run(ctx)
	if err != nil {
		return mirrored{}, err
	}

	return writeClusterFiles(job, folder, copied)
}

func writeClusterFiles(job mirror.Job, folder *mirror.Folder, copied mirror.Result) (mirrored, error) {
	files, err := job.ClusterFiles(copied)
	if err != nil {
		return mirrored{Result: copied}, err
	}
	written, warnings, err := folder.Write(job.Request, files)
	if copied.VerifiedBy != nil && copied.VerifiedBy.IsKeyless() {
		warnings = append(warnings, "No signature policy was written, because a node's cannot name a CI job's identity. For one, sign the copy with --sign-key.")
	}
	copied.Warnings = append(copied.Warnings, warnings...)
	return mirrored{Result: copied, files: written}, err
}

func newMirroring(request mirror.Request, done mirrored) *Mirroring {
	return &Mirroring{
		Outcome:  Outcome{DryRun: request.DryRun, Warnings: list(done.Warnings), Notes: []string{}},
		Versions: list(done.Entries.Versions()),
		Hops:     list(done.Hops),
		Copied:   list(done.Copied),
		Kept:     done.Kept,
		Files:    list(done.files),
	}
}

func (p *Project) describeMirroring(request mirror.Request, done mirrored) *Mirroring {
	report := newMirroring(request, done)
	if len(done.Entries) == 0 {
		return report
	}

	to := request.Destination
	report.Catalog = &CatalogImage{
		Image:     to.Shown(registry.RepositoriesIn(to.Namespace, p.Config).Latest()),
		Permanent: to.Shown(done.Catalog.Tag),
		Digest:    imageref.Digest(done.Catalog.Reference),
		Head:      done.Catalog.Version,
		Updated:   done.Updated,
	}
	if done.VerifiedBy != nil {
		report.Catalog.SignedBy = done.VerifiedBy.Fingerprint()
	}
	if len(done.Operands) == 0 && !request.Operands && !request.Rewrite {
		report.note("The images that the chart runs were not copied. A cluster with no way out needs --operands.")
	}
	return report
}
