package release

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
)

// delivery is what became of a plan.
type delivery struct {
	// done says that the plan was carried out or, in a dry run, could be.
	done bool
	// digest is the catalog's. It is empty in a dry run that would push.
	digest string
	// layout is the folder that the images went to, where there is no registry.
	layout  string
	damaged []publish.Damage
}

// toRegistry starts again from what is published whenever another release gets there first.
func (p *Project) toRegistry(ctx context.Context, wanted request) (result, error) {
	var r result
	var written []string
	raced := false
	err := p.untilUncontested(ctx, wanted.target, func(p *Project) (err error) {
		if raced && wanted.Tree.Mode == project.Write {
			written = append(written, r.changed()...) // this attempt finds those files up to date
		}
		r, err = inTempDir(func(scratch string) (result, error) { return p.publishOnce(ctx, wanted, scratch, raced) })
		if errors.Is(err, publish.ErrOvertaken) {
			wanted.logged = append(wanted.logged, r.added...)
		}
		raced = true
		return err
	})

	r.writtenEarlier = written
	r.warnings = append(placeholderWarnings(p.Config), r.warnings...)
	return r, err
}

func (p *Project) publishOnce(ctx context.Context, wanted request, scratch string, raced bool) (result, error) {
	to := destination{names: registry.RepositoriesIn(wanted.target.Registry, p.Config), scratch: scratch}
	// An idle run never asks for permission to push, so it works with a login that can only read.
	to.mayPush = sync.OnceValue(func() error {
		if wanted.target.DryRun {
			return nil // on quay.io, asking creates the repositories
		}
		return publish.CheckPermissions(ctx, p.Registry, to.names.All())
	})

	var err error
	to.before, err = p.read(ctx, wanted.target.Registry, wanted.target.DryRun, to.mayPush)
	if err != nil {
		return result{}, err
	}
	if err := wanted.target.mayBuildOn(ctx, to.before); err != nil {
		return result{}, err
	}

	var notes []string
	if wanted.reason != "" {
		wanted, notes, err = p.chooseRebuilds(ctx, wanted, to)
		if err != nil {
			return result{notes: notes}, err
		}
	}

	audit := startAudit(ctx, to.before, wanted.toBuild(to.before.Catalog.State), raced)
	defer audit.stop()

	var delivered delivery
	planned, err := p.plan(ctx, wanted, to)
	if err == nil {
		delivered, err = p.push(ctx, planned, audit)
	}
	r := planned.result(delivered)
	r.notes = append(notes, r.notes...)
	return r, err
}

// readOrCreate serves quay.io, which denies a repository that does not exist, and creates it for whoever asks to push.
func readOrCreate(client *registry.Client, dryRun bool, mayPush func() error, read func(registry.Store) (publish.Snapshot, error)) (publish.Snapshot, error) {
	found, err := read(client)
	if errors.Is(err, registry.ErrDenied) && !dryRun {
		if err := mayPush(); err != nil {
			return publish.Snapshot{}, err
		}
		found, err = read(client.Renewed())
	}

	if errors.Is(err, registry.ErrDenied) {
		err = fmt.Errorf("%w\nNothing can be planned without knowing what is published. Check the login, and that the repository exists", err)
	}
	return found, err
}

// read takes a snapshot of the package in a namespace.
func (p *Project) read(ctx context.Context, namespace string, dryRun bool, mayPush func() error) (publish.Snapshot, error) {
	found, err := readOrCreate(p.Registry, dryRun, mayPush, func(from registry.Store) (publish.Snapshot, error) {
		return publish.Read(ctx, publish.ReaderFor(p.Config, namespace, from))
	})
	if err != nil {
		return publish.Snapshot{}, err
	}
	if len(found.Catalog.Entries) == 0 {
		return found, found.Reader.CheckOnlyCatalog(ctx, p.Config)
	}
	return found, found.Reader.CheckNames(found.Catalog.State)
}

// push carries a plan out. When it fails, it still returns what it got to.
func (p *Project) push(ctx context.Context, pl plan, audit audit) (d delivery, err error) {
	before := pl.to.before
	if !pl.isCurrent() && !pl.target.ForReview {
		if err := pl.target.mayReplace(ctx, before); err != nil {
			return d, err
		}
	}
	d.damaged, err = audit.finish(ctx, !pl.isCurrent())
	if err != nil {
		return d, err
	}

	pusher := p.pusher(before.Reader, pl.target, pl.built.charts)
	pusher.Layers = pl.to.layers()
	switch {
	case pl.isCurrent():
		d.digest = before.Catalog.Latest
		err = pusher.CheckPublic(ctx, pl.next.State, pl.to.names.Latest())
	case pl.next.Unchanged:
		d.digest, err = before.Catalog.Digest, catchUp(ctx, pusher, before.Catalog, pl.target)
	default:
		d.digest, err = p.send(ctx, pusher, pl)
	}
	d.done = err == nil
	return d, err
}

func (p *Project) send(ctx context.Context, pusher publish.Pusher, pl plan) (digest string, err error) {
	if err := pl.to.mayPush(); err != nil {
		return "", err
	}
	catalogImage, digest, err := p.packCatalog(ctx, pl)
	if err != nil {
		return "", err
	}
	if pl.target.DryRun {
		return "", foreseePrivate(ctx, pusher, pl.to.before.Catalog)
	}
	return digest, pusher.Push(ctx, pl.added(), pl.next, catalogImage, pl.to.before.Catalog)
}

// catchUp is all that a run with nothing new has to do where "latest" is behind the log.
func catchUp(ctx context.Context, pusher publish.Pusher, before publish.Catalog, target Target) error {
	if target.DryRun {
		return foreseePrivate(ctx, pusher, before)
	}
	return pusher.CatchUp(ctx, before)
}

// foreseePrivate lets a dry run go by the images from before, where there are any.
func foreseePrivate(ctx context.Context, pusher publish.Pusher, before publish.Catalog) error {
	if len(before.Entries) == 0 {
		return nil
	}
	return pusher.CheckPublic(ctx, before.State, imageref.Pin(pusher.Repos.Catalog, before.Digest))
}

func (p *Project) pusher(reader publish.Reader, target Target, charts project.Charts) publish.Pusher {
	return publish.Pusher{
		Reader:        reader,
		Progress:      p.Progress,
		RequirePublic: target.RequirePublic,
		Anonymous:     p.Registry.Anonymous(),
		Signer:        p.signer(target, sign.Built, charts),
		MayServe:      target.mayServe,
	}
}

func (p *Project) packCatalog(ctx context.Context, pl plan) (artifact oci.Artifact, digest string, err error) {
	bases, _, err := p.bases(pl.images, pl.target.DryRun).Next(ctx, pl.to.before, pl.next.Record)
	if err != nil {
		return nil, "", err
	}

	pl.next.Record.Lineage = pl.to.before.Catalog.Lineage
	date := pl.built.charts.NewestDate(pl.next.Entries.Versions())
	artifact, err = publish.PackCatalog(p.Config, pl.next, pl.to.layers(), bases, date)
	if err != nil {
		return nil, "", err
	}
	hash, err := artifact.Digest()
	return artifact, hash.String(), err
}
