package release

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/fileset"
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

// Mirror copies a catalog and all that it leads to. For a registry, it writes what a cluster needs to the folder filesDir.
func (p *Project) Mirror(ctx context.Context, request mirror.Request, filesDir string) (*Mirroring, error) {
	report := &Mirroring{Outcome: NewOutcome(request.DryRun), Versions: []version.Version{}, Hops: []version.Version{}, Copied: []string{}, Files: []string{}}
	job := mirror.Job{Request: request, Upstream: p.Registry, Config: p.Config, ToolVersion: p.ToolVersion, Progress: p.Progress}

	var err error
	job.From.Reader, job.From.Catalog, err = p.existing(ctx, request.Source)
	if err != nil {
		return report, err
	}

	_, err = inTempDir(func(dir string) (*Mirroring, error) {
		job.Layers = oci.Packer{Dir: dir}
		if request.Destination.Folder != "" {
			return report, p.mirrorToFolder(ctx, job, report)
		}
		return report, p.mirrorToRegistry(ctx, job, filesDir, report)
	})
	return report, err
}

func (p *Project) mirrorToFolder(ctx context.Context, job mirror.Job, report *Mirroring) error {
	run := func(layout *registry.Layout) (err error) {
		job.To.Reader = p.readerIn(registry.LayoutHost, layout)
		job.To.Catalog, err = job.To.Reader.Catalog(ctx)
		if err != nil {
			return err
		}
		_, err = report.run(ctx, job)
		return err
	}

	if !job.DryRun {
		return registry.EditLayout(job.Destination.Folder, run)
	}
	layout, err := registry.OpenLayout(job.Destination.Folder)
	if err != nil {
		return err
	}
	return run(layout)
}

func (p *Project) mirrorToRegistry(ctx context.Context, job mirror.Job, filesDir string, report *Mirroring) error {
	names := registry.RepositoriesIn(job.Destination.Namespace, p.Config)
	mayPush := sync.OnceValue(func() error { return publish.CheckRights(ctx, p.Registry, names) })
	before, err := p.read(ctx, names, job.DryRun, mayPush)
	if err != nil {
		return err
	}
	job.To = mirror.Side{Reader: before.Reader, Catalog: before.Catalog}

	result, err := report.run(ctx, job)
	if err != nil {
		return err
	}
	files, err := job.ClusterFiles(result)
	if err != nil {
		return err
	}
	return report.write(filesDir, files)
}

func (m *Mirroring) run(ctx context.Context, job mirror.Job) (mirror.Result, error) {
	result, err := job.Run(ctx)
	if errors.Is(err, publish.ErrRaced) {
		err = fmt.Errorf("%w: run again", err)
	}
	if err != nil {
		return result, err
	}

	m.Versions = result.Entries.Versions()
	m.Hops = append(m.Hops, result.Hops...)
	m.Copied = append(m.Copied, result.Copied...)
	m.Kept = result.Kept
	m.Warnings = append(m.Warnings, result.Warnings...)
	m.Catalog = &CatalogImage{
		Image:     job.Destination.Shown(job.To.Repos.Latest()),
		Permanent: job.Destination.Shown(result.Catalog.Tag),
		Digest:    imageref.Digest(result.Catalog.Reference),
		Head:      result.Catalog.Version,
		Updated:   result.Updated,
	}
	if result.VerifiedBy != nil {
		m.Catalog.SignedBy = result.VerifiedBy.Fingerprint()
	}
	if !job.Operands && !job.Rewrite {
		m.note("The images that the chart runs were not copied. A cluster with no way out needs --operands.")
	}
	return result, nil
}

// write also removes the files that an earlier run needed, and this one does not.
func (m *Mirroring) write(dir string, files fileset.Set) error {
	for _, name := range files.Names() {
		file, needed := filepath.Join(dir, filepath.FromSlash(name)), len(files[name]) > 0
		if needed {
			m.Files = append(m.Files, file)
		}

		var err error
		switch {
		case m.DryRun:
		case needed:
			err = fileset.WriteFile(file, files[name])
		default:
			err = os.Remove(file)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
