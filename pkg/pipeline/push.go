package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/registry"
)

var errRaced = errors.New("another release is publishing to this registry")

// toRegistry starts again from what is published when another release gets there first.
func (r *run) toRegistry(ctx context.Context) error {
	const attempts = 3
	vendored := *r.summary
	for attempt := 1; ; attempt++ {
		err := r.withPacking(ctx, r.options.Registry, func() error { return r.publish(ctx) })
		if !errors.Is(err, errRaced) || attempt == attempts {
			return err
		}
		r.Progress.Say(fmt.Sprintf("Starting again, to keep its work: %v", err))
		changed := r.summary.Changed
		if *r.summary = vendored; r.tree == writeTree {
			r.summary.Changed = changed
		}
		project := *r.Project
		project.Registry = r.Registry.Renewed()
		r.Project = &project
	}
}

func (r *run) publish(ctx context.Context) error {
	if err := r.readPublished(ctx); err != nil {
		return err
	}
	if err := r.local(ctx); err != nil {
		return err
	}
	candidates := r.built()
	if len(candidates) > 0 || r.published.digest == "" {
		strays, err := r.adoptStrays(ctx)
		if err != nil {
			return err
		}
		candidates = append(candidates, strays...)
	}
	p, err := r.newPlan(ctx, candidates, r.published)
	if err != nil {
		return err
	}
	digest := ""
	switch {
	case p.current:
		digest, err = r.published.digest, r.checkPublic(ctx, p, r.latest())
	case !r.options.DryRun:
		digest, err = r.push(ctx, p)
	}
	if err == nil {
		r.report(p, digest)
	}
	return err
}

// push goes from the leaves up, so that whatever is tagged at any moment resolves fully.
func (r *run) push(ctx context.Context, p *plan) (string, error) {
	if _, err := r.published.tags(); err != nil { // checks the right to push
		return "", err
	}
	artifact, err := r.packCatalog(ctx, p)
	if err != nil {
		return "", err
	}
	digest, err := artifact.Digest()
	if err != nil {
		return "", err
	}
	// Enough to hide the round trips, and far below quay.io's rate limit.
	const uploads = 4
	if err := each(ctx, r.Progress, "push", uploads, p.added, r.pushBuild); err != nil {
		return "", raced(err)
	}
	// quay.io drops a digest as soon as no tag points to it.
	permanent := r.catalogImage(p, digest.String()).Permanent
	if err := r.Registry.Create(ctx, permanent, artifact); err != nil {
		return "", err
	}
	if err := r.checkPublic(ctx, p, permanent); err != nil {
		return "", err
	}
	now, err := r.Registry.Digest(ctx, r.latest())
	switch {
	case err != nil && !errors.Is(err, registry.ErrNotFound):
		return "", err
	case now != r.published.digest && now != digest.String():
		return "", fmt.Errorf("%w: %s has moved", errRaced, r.latest())
	}
	if err = r.Registry.Move(ctx, r.latest(), artifact); errors.Is(err, registry.ErrTaken) {
		err = fmt.Errorf("%w\nThe catalog is published as %s. Exempt the tag \"latest\" from the immutability policy, and run again", err, permanent)
	}
	return digest.String(), err
}

func (r *run) pushBuild(ctx context.Context, b *images) (string, error) {
	tag := ":" + b.Version.Tag()
	if b.operator != nil {
		if err := r.Registry.Create(ctx, r.Config.OperatorRepository(r.packing.registry)+tag, b.operator); err != nil {
			return "", err
		}
	}
	if b.bundle != nil {
		return b.Version.String(), r.Registry.Create(ctx, r.Config.BundleRepository(r.packing.registry)+tag, b.bundle)
	}
	return b.Version.String(), nil
}

// raced explains a tag that was free when the run began.
func raced(err error) error {
	if errors.Is(err, registry.ErrTaken) {
		return fmt.Errorf("%w: %w", errRaced, err)
	}
	return err
}

// checkPublic pulls from each repository as a cluster without credentials would.
func (r *run) checkPublic(ctx context.Context, p *plan, catalogImage string) error {
	if !r.options.RequirePublic {
		return nil
	}
	head, anonymous := p.entries[p.head()], r.Registry.Anonymous()
	var private []string
	for i, reference := range []string{head.RelatedImage(r.Config.Package), head.Image(), catalogImage} {
		_, err := anonymous.Digest(ctx, reference)
		if errors.Is(err, registry.ErrDenied) || errors.Is(err, registry.ErrNotFound) {
			private = append(private, r.repositories()[i])
		} else if err != nil {
			return err
		}
	}
	if slices.Sort(private); len(private) > 0 {
		return fmt.Errorf("these repositories are private, so \"latest\" was not moved: %s\nMake them public in the registry's settings, and run again", strings.Join(private, ", "))
	}
	return nil
}
