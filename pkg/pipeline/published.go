package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// published is what the registry held when the run began. A nil one holds nothing.
type published struct {
	// digest is that of the catalog's "latest"; empty before the first release.
	digest  string
	catalog []byte
	entries catalog.Entries
	record  record
	// tags is asked only by a run with something to push, so an idle run makes the same few requests however much is published.
	tags func() (tags, error)
}

// tags are the builds that each repository has a tag for, in the catalog or not.
type tags struct{ operator, bundle map[version.Version]bool }

func (p *published) has(v version.Version) bool {
	if p == nil {
		return false
	}
	_, found := p.entries[v]
	return found
}

func (p *published) versions() []version.Version {
	if p == nil {
		return nil
	}
	return p.entries.Versions()
}

func (r *run) latest() string { return r.Config.CatalogRepository(r.packing.registry) + ":latest" }

func (r *run) catalogPath() string {
	return path.Join(image.ConfigsDir, r.Config.Package, catalog.FileName)
}

func (r *run) readPublished(ctx context.Context) error {
	p := &published{entries: catalog.Entries{}}
	mayPush := sync.OnceValue(func() error { return r.checkRights(ctx) })
	p.tags = sync.OnceValues(func() (tags, error) {
		if err := mayPush(); err != nil {
			return tags{}, err
		}
		return r.listTags(ctx)
	})
	read := func(artifact image.Artifact) error { return r.loadCatalog(p, artifact) }
	err := r.Registry.Read(ctx, r.latest(), read)
	if errors.Is(err, registry.ErrDenied) && !r.options.DryRun {
		// quay.io denies a repository that does not exist, and creates it for whoever asks to push.
		if err := mayPush(); err != nil {
			return err
		}
		err = r.Registry.Renewed().Read(ctx, r.latest(), read)
	}
	if errors.Is(err, registry.ErrDenied) {
		return fmt.Errorf("%w\nNothing can be planned without knowing what is published. Check the login, and that the repository exists", err)
	} else if err != nil && !errors.Is(err, registry.ErrNotFound) {
		return err
	}
	r.published = p
	return nil
}

func (r *run) loadCatalog(p *published, artifact image.Artifact) error {
	digest, err := artifact.Digest()
	if err != nil {
		return err
	}
	files, err := image.OwnFiles(artifact)
	if err != nil {
		return err
	}
	p.digest, p.catalog = digest.String(), files[r.catalogPath()]
	if p.catalog == nil || len(files.Sub(image.ConfigsDir)) != 1 {
		return fmt.Errorf("it is not a catalog of %s alone that this tool made, and replacing it would lose what it holds", r.Config.Package)
	}
	if data, found := files[recordFile]; found {
		if err := json.Unmarshal(data, &p.record); err != nil || p.record.FormatVersion != recordFormat {
			return errors.Join(fmt.Errorf("its %s is not of format %d: upgrade agones-olm", recordFile, recordFormat), err)
		}
	}
	p.entries, err = catalog.ReadEntries(p.catalog, r.Config.Package)
	return err
}

func (r *run) repositories() []string {
	cfg, host := r.Config, r.packing.registry
	return []string{cfg.OperatorRepository(host), cfg.BundleRepository(host), cfg.CatalogRepository(host)}
}

// checkRights names every repository that cannot be written, before anything is uploaded to any.
func (r *run) checkRights(ctx context.Context) error {
	if r.options.DryRun {
		return nil // asking would create the repositories
	}
	var errs []error
	for _, repository := range r.repositories() {
		errs = append(errs, r.Registry.CheckPush(ctx, repository))
	}
	err := errors.Join(errs...)
	if errors.Is(err, registry.ErrDenied) {
		return fmt.Errorf("%w\nNothing was uploaded. Log in with docker or podman, or set REGISTRY_USERNAME and REGISTRY_PASSWORD, for an account that may write there", err)
	}
	return err
}

func (r *run) listTags(ctx context.Context) (tags, error) {
	found := tags{map[version.Version]bool{}, map[version.Version]bool{}}
	for i, builds := range []map[version.Version]bool{found.operator, found.bundle} {
		names, err := r.Registry.Tags(ctx, r.repositories()[i])
		if err != nil {
			return tags{}, err
		}
		for _, name := range names {
			if v, err := version.Parse(name); err == nil && v.Tag() == name {
				builds[v] = true
			}
		}
	}
	return found, nil
}
