package mirror

import (
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// workers hide the round trips. The registry client keeps them under quay.io's rate limit.
const workers = 4

// transfer is one image on its way. Only its manifest is in memory.
type transfer struct {
	// Image is the image in the destination.
	catalog.Image
	artifact oci.Artifact
	// claimsFrom is the source's repository, if its signatures hold for the image.
	claimsFrom string
}

// transfers is all that the destination is to have.
type transfers struct {
	entries  catalog.Entries
	operands []transfer
	// builds has each operator before its bundle.
	builds  [][]transfer
	catalog transfer
}

func (t transfers) all() []transfer {
	return slices.Concat(t.operands, slices.Concat(t.builds...), []transfer{t.catalog})
}

func (t transfers) images() []catalog.Image {
	var images []catalog.Image
	for _, each := range t.all() {
		images = append(images, each.Image)
	}
	return images
}

// movedBuild is one build in the destination.
type movedBuild struct {
	entry            catalog.Entry
	operator, bundle oci.Artifact
}

// planTransfers opens its images with ctx, and not with a worker's, because their layers are fetched with it later.
func (j Job) planTransfers(ctx context.Context, chosen choice) (transfers, error) {
	mayReuse, err := j.mayReuse(ctx)
	if err != nil {
		return transfers{}, err
	}
	versions := chosen.entries.Versions()
	builds, err := stage.Map(ctx, workers, versions, func(_ context.Context, v version.Version) (movedBuild, error) {
		return j.openBuild(ctx, v, mayReuse)
	})
	if err != nil {
		return transfers{}, err
	}

	planned := transfers{entries: catalog.Entries{}}
	for i, v := range versions {
		planned.entries[v] = builds[i].entry
		operator, bundle := j.To.ImagesOf(v, builds[i].entry)
		pair := []transfer{{Image: operator, artifact: builds[i].operator}, {Image: bundle, artifact: builds[i].bundle}}
		if !j.Rewrite {
			pair[0].claimsFrom, pair[1].claimsFrom = j.From.Repos.Operator, j.From.Repos.Bundle
		}
		planned.builds = append(planned.builds, pair)
	}

	if j.Operands {
		planned.operands, err = j.openOperands(ctx, chosen.entries)
		if err != nil {
			return transfers{}, err
		}
	}
	planned.catalog, err = j.openCatalog(ctx, chosen, planned.entries)
	return planned, err
}

func (j Job) openBuild(ctx context.Context, v version.Version, mayReuse bool) (movedBuild, error) {
	build := movedBuild{entry: j.From.Catalog.Entries[v]}
	operator, bundle := j.From.ImagesOf(v, build.entry)

	var err error
	build.operator, err = registry.Open(ctx, j.From.Client, operator.Reference)
	if err != nil {
		return movedBuild{}, err
	}
	build.bundle, err = registry.Open(ctx, j.From.Client, bundle.Reference)
	if err != nil || !j.Rewrite {
		return build, err
	}

	if mayReuse && j.promoted(v) {
		build.entry = j.To.Catalog.Entries[v]
		_, bundle = j.To.ImagesOf(v, build.entry)
		build.bundle, err = registry.Open(ctx, j.To.Client, bundle.Reference)
		return build, err
	}
	build.entry, build.bundle, err = j.rewrite(build.entry, build.bundle)
	if err != nil {
		return movedBuild{}, fmt.Errorf("rewriting %s: %w", j.Source.Shown(bundle.Tag), err)
	}
	return build, nil
}

func (j Job) openOperands(ctx context.Context, entries catalog.Entries) ([]transfer, error) {
	operands, mirrored := j.From.FindOperands(entries)
	from := j.Upstream
	if mirrored {
		from = j.From.Client
	}

	return stage.Map(ctx, workers, operands, func(_ context.Context, operand catalog.Image) (transfer, error) {
		artifact, err := registry.Open(ctx, from, operand.Reference)
		if err != nil && mirrored {
			err = fmt.Errorf("%w\nThe source is a mirror, so it must have been made with --operands too", err)
		}
		return transfer{Image: publish.OperandIn(j.Destination.Namespace, operand.Identities[0]), artifact: artifact}, err
	})
}

func (j Job) openCatalog(ctx context.Context, chosen choice, entries catalog.Entries) (transfer, error) {
	artifact, err := registry.Open(ctx, j.From.Client, j.From.Own(j.From.Catalog).Reference)
	if err != nil {
		return transfer{}, err
	}
	if !chosen.derived {
		return transfer{Image: j.To.Own(j.From.Catalog), artifact: artifact, claimsFrom: j.From.Repos.Catalog}, nil
	}

	planned, err := catalog.Revise(j.From.Catalog.State, entries, chosen.record)
	if err != nil {
		return transfer{}, err
	}
	artifact, err = publish.RepackCatalog(planned, j.Layers, artifact)
	if err != nil {
		return transfer{}, err
	}
	digest, err := artifact.Digest()
	return transfer{Image: j.To.CatalogImage(entries, planned.Newest(), digest.String()), artifact: artifact}, err
}

// compare finds what the destination lacks, and refuses a version's tag that holds another image before anything is sent.
func (j Job) compare(ctx context.Context, planned transfers, result *Result) error {
	all := planned.all()
	present, err := stage.Map(ctx, workers, all, func(ctx context.Context, t transfer) (bool, error) {
		digest, err := t.artifact.Digest()
		if err != nil {
			return false, err
		}
		tagged, err := j.To.Lookup(ctx, t.Tag)
		if err != nil {
			return false, err
		}

		isTaken := tagged != "" && tagged != digest.String()
		if isTaken && t.Kind != catalog.OperandKind {
			return false, fmt.Errorf("nothing was copied, because %s holds another image, %s, and a version's tag never moves. A place is either a plain mirror or a --rewrite, of one source",
				j.Destination.Shown(t.Tag), tagged)
		}
		return tagged == digest.String(), nil
	})
	if err != nil {
		return err
	}

	for i, t := range all {
		if present[i] {
			result.Kept++
		} else {
			result.Copied = append(result.Copied, j.Destination.Shown(t.Tag))
		}
	}
	for _, t := range planned.operands {
		result.Operands = append(result.Operands, t.Image)
	}
	result.Entries, result.Catalog = planned.entries, planned.catalog.Image
	result.Updated = j.To.Catalog.Latest != imageref.Digest(planned.catalog.Reference)
	result.Serves, err = publish.ServesItself(planned.catalog.artifact)
	return err
}
