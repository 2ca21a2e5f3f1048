package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Damage is a published version whose images are not where the catalog needs them.
type Damage struct {
	Version version.Version
	// Err names the images, and the way to repair them.
	Err error
}

// promise is an image that a catalog names, and the tag that keeps it in the registry.
type promise struct {
	// named is the reference in the catalog, which is in another registry if the catalog was copied here.
	named string
	tag   string
}

func (r Reader) promises(v version.Version, entry catalog.Entry) []promise {
	return []promise{
		{named: entry.RelatedImage(r.Package), tag: r.Repos.OperatorTag(v)},
		{named: entry.Image(), tag: r.Repos.BundleTag(v)},
	}
}

// Suspects returns the versions to audit in a run that must stay cheap: those that lack a tag,
// and the head, which is what a new cluster installs.
func Suspects(entries catalog.Entries, tags Tags) []version.Version {
	versions := entries.Versions()

	var suspects []version.Version
	for i, v := range versions {
		isHead := i == len(versions)-1
		if isHead || !tags.Operator[v] || !tags.Bundle[v] {
			suspects = append(suspects, v)
		}
	}
	return suspects
}

// InTurn returns the versions that a run which publishes audits: all of a catalog of up to 64, and of a longer one
// another 64 in each generation.
func InTurn(c Catalog) []version.Version {
	const most = 64
	turns := slices.Collect(slices.Chunk(c.Entries.Versions(), most))
	if len(turns) == 0 {
		return nil
	}
	return turns[max(0, c.Record.Generation)%len(turns)]
}

// Audit looks up the operator and the bundle of each of these versions, and that their tags have not moved.
func (r Reader) Audit(ctx context.Context, entries catalog.Entries, versions []version.Version) ([]Damage, error) {
	const lookups = 4
	audited, err := stage.Map(ctx, lookups, versions, func(ctx context.Context, v version.Version) (Damage, error) {
		var faults []error
		for _, promised := range r.promises(v, entries[v]) {
			fault := r.audit(ctx, v, promised)
			if stage.IsFatal(fault) {
				return Damage{}, fault
			}
			faults = append(faults, fault)
		}
		return Damage{Version: v, Err: errors.Join(faults...)}, nil
	})
	return slices.DeleteFunc(audited, func(d Damage) bool { return d.Err == nil }), err
}

func (r Reader) audit(ctx context.Context, v version.Version, p promise) error {
	digest := imageref.Digest(p.named)
	tagged, err := r.Lookup(ctx, p.tag)
	if err != nil || tagged == digest {
		return stage.Fatal(err)
	}

	here := imageref.Pin(p.tag, digest)
	present, err := r.Lookup(ctx, here)
	switch {
	case err != nil:
		return stage.Fatal(err)
	case present != "":
		return fmt.Errorf("%s is missing or has moved, so the registry may drop the image that the catalog names: run \"crane tag %s %s\"", p.tag, here, v.Tag())
	case here != p.named:
		return fmt.Errorf("%s is missing, because the catalog was copied without it: run \"crane copy %s %s\"", p.tag, p.named, p.tag)
	}
	return fmt.Errorf("%s is missing, and the catalog names it as %s. Restore that digest under that tag, from the registry's history or a mirror; or list %s under catalog.rebuilds to take its place",
		p.tag, p.named, v.NextRebuild())
}

// Lookup returns the digest that a reference points to, or nothing where the registry says that it has none.
func (r Reader) Lookup(ctx context.Context, reference string) (string, error) {
	return registry.Lookup(ctx, r.Client, reference)
}

// Elsewhere returns the other repositories that the entries' bundles are pulled from.
func (r Reader) Elsewhere(entries catalog.Entries) []string {
	others := map[string]bool{}
	for _, entry := range entries {
		others[imageref.Repository(entry.Image())] = true
	}
	delete(others, imageref.Repository(r.Repos.Bundle))
	return slices.Sorted(maps.Keys(others))
}
