package mirror

import (
	"context"
	"errors"
	"fmt"
	"path"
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
	builds [][]transfer
	// underHosts has them once more, beside the operands, where containerd can find them.
	underHosts []transfer
	catalog    transfer
}

func (t transfers) all() []transfer {
	return slices.Concat(t.operands, slices.Concat(t.builds...), t.underHosts, []transfer{t.catalog})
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
		for k, repository := range []string{j.From.Repos.Operator, j.From.Repos.Bundle} {
			if !j.From.Catalog.Has(v) {
				pair[k].Image = j.signedAsOrigin(pair[k].Image, pair[k].Tag)
			} else if !j.Rewrite {
				pair[k].claimsFrom = repository
			}
		}
		planned.builds = append(planned.builds, pair)
	}

	if err := j.planOperands(ctx, chosen.entries, &planned); err != nil {
		return transfers{}, err
	}
	planned.catalog, err = j.openCatalog(ctx, chosen, planned.entries)
	return planned, err
}

// signedAsOrigin has an image that was made in a plain mirror signed under the names that the clusters' policy expects there.
func (j Job) signedAsOrigin(listed catalog.Image, tags ...string) catalog.Image {
	for _, tag := range tags {
		if name := path.Join(j.origin(), path.Base(tag)); !slices.Contains(listed.Identities, name) {
			listed.Identities = append(listed.Identities, name)
		}
	}
	return listed
}

// open returns a build as one side has it.
func (s Side) open(ctx context.Context, v version.Version) (movedBuild, error) {
	build := movedBuild{entry: s.Catalog.Entries[v]}
	operator, bundle := s.ImagesOf(v, build.entry)

	var err error
	build.operator, err = registry.Open(ctx, s.Client, operator.Reference)
	if err != nil {
		return movedBuild{}, err
	}
	build.bundle, err = registry.Open(ctx, s.Client, bundle.Reference)
	return build, err
}

func (j Job) openBuild(ctx context.Context, v version.Version, mayReuse bool) (movedBuild, error) {
	if !j.From.Catalog.Has(v) {
		return j.To.open(ctx, v)
	}
	build, err := j.From.open(ctx, v)
	if err != nil || !j.Rewrite {
		return build, err
	}

	if mayReuse && j.promoted(v) {
		build.entry = j.To.Catalog.Entries[v]
		_, bundle := j.To.ImagesOf(v, build.entry)
		build.bundle, err = registry.Open(ctx, j.To.Client, bundle.Reference)
		return build, err
	}
	build.entry, build.bundle, err = j.rewrite(build.entry, build.bundle)
	if err != nil {
		return movedBuild{}, fmt.Errorf("rewriting %s: %w", j.Source.Shown(j.From.Repos.BundleTag(v)), err)
	}
	return build, nil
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

	// If all but the lineage is as the destination has it, there is nothing to add to its log.
	to := j.To.Catalog
	planned.Rest = to.Rest
	same, err := j.packCatalog(planned, to.Record.Lineage, artifact)
	unchanged := imageref.Digest(same.Reference) == to.Digest && !to.Forked()
	if err != nil || unchanged {
		return same, err
	}
	return j.packCatalog(planned, to.Lineage, artifact)
}

func (j Job) packCatalog(planned catalog.Plan, lineage *catalog.Lineage, original oci.Artifact) (transfer, error) {
	planned.Record.Lineage = lineage
	artifact, err := publish.RepackCatalog(planned, j.Layers, original)
	if err != nil {
		return transfer{}, err
	}

	digest, err := artifact.Digest()
	listed := j.To.CatalogImage(planned.State, digest.String())
	return transfer{Image: j.signedAsOrigin(listed, j.To.Repos.Latest(), listed.Tag), artifact: artifact}, err
}

// findLacking finds what the destination lacks, and refuses a version's tag that holds another image before anything is sent.
func (j Job) findLacking(ctx context.Context, all []transfer, result *Result) error {
	present, err := stage.Map(ctx, workers, all, func(ctx context.Context, t transfer) (bool, error) {
		digest, err := t.artifact.Digest()
		if err != nil {
			return false, err
		}
		tagged, err := j.To.Lookup(ctx, t.Tag)
		// quay.io denies a repository that does not exist, and only our own three have been created by now.
		isNew := errors.Is(err, registry.ErrDenied) && !slices.Contains(j.To.Repos.All(), imageref.Repository(t.Tag))
		if err != nil && !isNew {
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
	return nil
}

// compare fills in the result.
func (j Job) compare(ctx context.Context, planned transfers, result *Result) (err error) {
	if err := j.findLacking(ctx, planned.all(), result); err != nil {
		return err
	}
	for _, t := range planned.operands {
		result.Operands = append(result.Operands, t.Image)
	}
	for _, t := range slices.Concat(planned.operands, planned.underHosts) {
		result.UnderHosts = append(result.UnderHosts, t.Image)
	}
	result.Entries, result.Catalog = planned.entries, planned.catalog.Image
	result.Updated = j.To.Catalog.Latest != imageref.Digest(planned.catalog.Reference)
	result.Serves, err = publish.ServesItself(planned.catalog.artifact)
	return err
}
