package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// A tag never moves, so what an interrupted run left behind is taken as it is, if it is sound.

var errUnfit = errors.New("its tag is taken by an image that cannot be adopted")

func unfit(v version.Version, reference string, cause error) error {
	return fmt.Errorf("%w: %s: %w. Delete the tag, or list %s under catalog.rebuilds", errUnfit, reference, cause, driftOf(v).Rebuild)
}

// pull returns an image's own files, and its reference by digest.
func (r *run) pull(ctx context.Context, reference string) (files fileset.Set, pinned string, err error) {
	err = r.Registry.Read(ctx, reference, func(artifact image.Artifact) (err error) {
		if files, err = image.OwnFiles(artifact); err == nil {
			pinned, err = byDigest(chart.Repository(reference), artifact)
		}
		return err
	})
	if err != nil {
		return nil, "", fatal{err}
	}
	return files, pinned, nil
}

// adoptOperator returns the source for the chart that is in the image, so that the bundle's RBAC and images fit it.
func (r *run) adoptOperator(ctx context.Context, out *images, source *Source) (*Source, error) {
	reference := r.Config.OperatorRepository(r.packing.registry) + ":" + source.Version.Tag()
	files, pinned, err := r.pull(ctx, reference)
	if err != nil {
		return nil, err
	}
	out.OperatorImage = pinned
	ours, err := operator.Files(source.Chart, r.Config)
	if err != nil || len(ours.Changes(files)) == 0 {
		return source, err
	}
	out.record = buildRecord{Output: otherOutput}
	adapted := operator.Chart(files, r.Config)
	if len(adapted) == 0 {
		return nil, unfit(source.Version, reference, errors.New("it holds no chart"))
	}
	adopted, err := source.withChart(adapted)
	if err != nil {
		return nil, unfit(source.Version, reference, err)
	}
	return adopted, nil
}

// adoptBundle keeps the record only if the image holds the expected files. With none expected, it is kept anyway.
func (r *run) adoptBundle(ctx context.Context, v version.Version, expected fileset.Set, known buildRecord) (*images, error) {
	reference := r.Config.BundleRepository(r.packing.registry) + ":" + v.Tag()
	files, pinned, err := r.pull(ctx, reference)
	if err != nil {
		return nil, err
	}
	if expected != nil && len(expected.Changes(files)) > 0 {
		known = buildRecord{Output: otherOutput}
	}
	csv, err := bundle.ReadCSV(files)
	switch {
	case err != nil:
		return nil, unfit(v, reference, err)
	case csv.Name != v.CSVName(r.Config.Package):
		return nil, unfit(v, reference, fmt.Errorf("it holds %s", csv.Name))
	case r.checker.Bundle(reference, files.FS()).Failed(false):
		return nil, unfit(v, reference, errFindings)
	}
	runs := bundle.OperatorImage(csv)
	if chart.Repository(runs) != r.Config.OperatorRepository(r.packing.registry) {
		return nil, unfit(v, reference, fmt.Errorf("it runs %s, from another repository", runs))
	}
	if _, err := r.Registry.Digest(ctx, runs); errors.Is(err, registry.ErrNotFound) {
		return nil, unfit(v, reference, err)
	} else if err != nil {
		return nil, fatal{err}
	}
	entry, err := catalog.NewEntry(r.Config, csv, pinned)
	return &images{Published: Published{v, runs, pinned, true}, entry: entry, record: known}, err
}

// adoptStrays finds the bundles that neither the catalog nor this project has. They are what is left of a release
// that was killed, that lost a race for "latest", or whose "latest" was deleted.
func (r *run) adoptStrays(ctx context.Context) ([]*images, error) {
	existing, err := r.published.tags()
	if err != nil {
		return nil, err
	}
	var strays []*images
	for _, v := range sortedKeys(existing.bundle) {
		if r.published.has(v) || slices.ContainsFunc(r.jobs, func(j *job) bool { return j.version == v && (j.images != nil || errors.Is(j.err, errUnfit)) }) {
			continue
		}
		adopted, err := r.adoptBundle(ctx, v, nil, buildRecord{})
		if errors.Is(err, errUnfit) {
			r.summary.note("%s is left out: %v", v, err)
			continue
		} else if err != nil {
			return nil, err
		}
		strays = append(strays, adopted)
	}
	return strays, nil
}

// reformEntries rewrites the published entries whose form is not the one that the config asks for. Their images stay.
func (r *run) reformEntries(ctx context.Context, entries catalog.Entries) error {
	for v, entry := range entries {
		if entry.HasObjects() == r.Config.Catalog.BundleObjects {
			continue
		}
		files, _, err := r.pull(ctx, entry.Image())
		if err != nil {
			return err
		}
		csv, err := bundle.ReadCSV(files)
		if err == nil {
			entries[v], err = catalog.NewEntry(r.Config, csv, entry.Image())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Image(), err)
		}
	}
	return nil
}
