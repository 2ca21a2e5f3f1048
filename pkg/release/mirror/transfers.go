package mirror

import (
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/store"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// workers hide the round trips. The registry client keeps them under quay.io's rate limit.
const workers = 4

// transfer is one image on its way. Only its manifest is in memory.
type transfer struct {
	// Listed is the image in the destination.
	published.Listed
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

func (t transfers) images() []published.Listed {
	var images []published.Listed
	for _, each := range t.all() {
		images = append(images, each.Listed)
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
		operator, bundle := j.To.Listed(v, builds[i].entry)
		pair := []transfer{{Listed: operator, artifact: builds[i].operator}, {Listed: bundle, artifact: builds[i].bundle}}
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
	operator, bundle := j.From.Listed(v, build.entry)

	var err error
	build.operator, err = store.Open(ctx, j.From.Client, operator.Reference)
	if err != nil {
		return movedBuild{}, err
	}
	build.bundle, err = store.Open(ctx, j.From.Client, bundle.Reference)
	if err != nil || !j.Rewrite {
		return build, err
	}

	if mayReuse && j.promoted(v) {
		build.entry = j.To.Catalog.Entries[v]
		_, bundle = j.To.Listed(v, build.entry)
		build.bundle, err = store.Open(ctx, j.To.Client, bundle.Reference)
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

	return stage.Map(ctx, workers, operands, func(_ context.Context, operand published.Listed) (transfer, error) {
		artifact, err := store.Open(ctx, from, operand.Reference)
		if err != nil && mirrored {
			err = fmt.Errorf("%w\nThe source is a mirror, so it must have been made with --operands too", err)
		}
		return transfer{Listed: published.OperandIn(j.Destination.Namespace, operand.Identities[0]), artifact: artifact}, err
	})
}

func (j Job) openCatalog(ctx context.Context, chosen choice, entries catalog.Entries) (transfer, error) {
	artifact, err := store.Open(ctx, j.From.Client, j.From.Own(j.From.Catalog).Reference)
	if err != nil {
		return transfer{}, err
	}
	if !chosen.derived {
		return transfer{Listed: j.To.Own(j.From.Catalog), artifact: artifact, claimsFrom: j.From.Repos.Catalog}, nil
	}

	planned, err := plan.Revise(j.From.Catalog, entries, chosen.record)
	if err != nil {
		return transfer{}, err
	}
	artifact, err = planned.Repack(j.Layers, artifact)
	if err != nil {
		return transfer{}, err
	}
	digest, err := artifact.Digest()
	return transfer{Listed: j.To.ListedCatalog(entries, planned.Newest(), digest.String()), artifact: artifact}, err
}

// survey finds what the destination lacks, and refuses a version's tag that holds another image before anything is sent.
func (j Job) survey(ctx context.Context, planned transfers, result *Result) error {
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
		if isTaken && t.Kind != published.OperandKind {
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
		result.Operands = append(result.Operands, t.Listed)
	}
	result.Entries, result.Catalog = planned.entries, planned.catalog.Listed
	result.Updated = j.To.Catalog.Latest != imageref.Digest(planned.catalog.Reference)
	result.Serves, err = published.ServesItself(planned.catalog.artifact)
	return err
}
