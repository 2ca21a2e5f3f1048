package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// packing is what the builds of one run share.
type packing struct {
	image.Packer
	// registry is the one that the images name each other in.
	registry string
	bases    func() ([]image.Base, error)
	// pins holds a func() (string, error) for each operand image, so that each is looked up once.
	pins sync.Map
}

// images is one build, ready to publish. An artifact is nil if the registry has it already, or in a dry run.
type images struct {
	Published
	operator, bundle image.Artifact
	entry            catalog.Entry
	record           buildRecord
}

// withPacking calls work with a place for layers, which is gone afterwards.
func (r *run) withPacking(ctx context.Context, registry string, work func() error) error {
	dir, err := os.MkdirTemp("", "agones-olm-layers-")
	if err != nil {
		return err
	}
	r.packing = &packing{Packer: image.Packer{Dir: dir}, registry: registry}
	r.packing.bases = sync.OnceValues(func() ([]image.Base, error) { return r.operatorBases(ctx) })
	return errors.Join(work(), os.RemoveAll(dir))
}

func (r *run) pack(ctx context.Context, j *job, source *Source) (*images, error) {
	var existing tags
	var err error
	if r.published != nil {
		if existing, err = r.published.tags(); err != nil {
			return nil, fatal{err}
		}
	}
	out := &images{Published: Published{Version: j.version}, record: j.record}
	shipped := source
	if r.options.PinOperands {
		if shipped, err = r.pinOperands(ctx, source); err != nil {
			return nil, err
		}
	}
	if existing.operator[j.version] {
		shipped, err = r.adoptOperator(ctx, out, shipped)
	} else {
		err = r.packOperator(out, shipped)
	}
	if err != nil {
		return nil, err
	}
	recheck := shipped != source
	if shipped, err = shipped.withOperator(out.OperatorImage); err != nil {
		return nil, err
	}
	if existing.bundle[j.version] {
		return r.adoptBundle(ctx, j.version, shipped.Bundle.Files, out.record)
	}
	if recheck {
		if err := r.validate(j, shipped); err != nil {
			return nil, err
		}
	}
	return out, r.packBundle(out, shipped)
}

func (r *run) packOperator(out *images, s *Source) error {
	repository := r.Config.OperatorRepository(r.packing.registry)
	if out.OperatorImage = repository + ":" + s.Version.Tag(); r.options.DryRun {
		return nil
	}
	bases, err := r.packing.bases()
	if err != nil {
		return fatal{err}
	}
	files, err := operator.Files(s.Chart, r.Config)
	if err != nil {
		return err
	}
	if out.operator, err = r.packing.Operator(bases, files, r.about("operator", s.Version.String(), s.Date)); err != nil {
		return fatal{err}
	}
	out.OperatorImage, err = byDigest(repository, out.operator)
	return err
}

func (r *run) packBundle(out *images, s *Source) error {
	repository := r.Config.BundleRepository(r.packing.registry)
	labels, err := bundle.Labels(s.Bundle.Files)
	if err != nil {
		return err
	}
	if out.BundleImage = repository + ":" + s.Version.Tag(); !r.options.DryRun {
		if out.bundle, err = r.packing.Bundle(s.Bundle.Files, labels, r.about("bundle", s.Version.String(), s.Date)); err != nil {
			return fatal{err}
		}
		if out.BundleImage, err = byDigest(repository, out.bundle); err != nil {
			return err
		}
	}
	out.entry, err = catalog.NewEntry(r.Config, s.Bundle.CSV, out.BundleImage)
	return err
}

func (r *run) about(kind, version string, created time.Time) image.About {
	listing := r.Config.CSV
	return image.About{
		Title: listing.DisplayName + " " + kind, Description: listing.Summary, Version: version,
		Source: listing.Repository, Vendor: listing.Provider, License: listing.License, Created: created,
	}
}

func byDigest(repository string, artifact image.Artifact) (string, error) {
	digest, err := artifact.Digest()
	return fmt.Sprintf("%s@%s", repository, digest), err
}
