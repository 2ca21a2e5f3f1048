// Package mirror copies a catalog and all that it leads to from one place to another.
//
// A plain mirror is byte for byte, so its catalog still names the source, and clusters must be told where to pull from.
// A catalog that is trimmed, rewritten or merged with the destination's own changes is a new image, which the
// source's signature does not cover.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Request is what the user asked for.
type Request struct {
	Source, Destination registry.Place
	Versions            version.Range
	Operands, Rewrite   bool
	// Strand accepts that clusters on a withdrawn build find no upgrade in the new catalog.
	Strand bool
	DryRun bool
	// Key verifies the source, and SignKey signs the destination. Either may be nil.
	Key     *sign.PublicKey
	SignKey *sign.Key
}

// Side is the source or the destination, with the catalog that it had when the run began.
type Side struct {
	publish.Reader
	Catalog publish.Catalog
}

// Job is one run.
type Job struct {
	Request
	From, To Side
	// Upstream has the operands, where the source is no mirror.
	Upstream    registry.Store
	Config      *config.Config
	ToolVersion string
	Layers      oci.Packer
	Progress    stage.Progress
}

// Result is what the destination has afterwards.
type Result struct {
	Entries catalog.Entries
	// Hops are the builds outside the range that were kept for the graph's sake.
	Hops    []version.Version
	Catalog catalog.Image
	// Serves says that the catalog's image serves itself.
	Serves bool
	// Operands are those that the destination has. UnderHosts adds the operators and bundles that lie beside them.
	Operands, UnderHosts []catalog.Image
	// Copied names the images that the destination lacked, and Kept counts the others.
	Copied []string
	Kept   int
	// Updated says that "latest" has moved.
	Updated bool
	// VerifiedBy is the key that the destination's images verify with, or nil.
	VerifiedBy *sign.PublicKey
	Warnings   []string
}

// Run verifies the source, copies from the leaves up, and verifies the destination.
func (j Job) Run(ctx context.Context) (Result, error) {
	if j.Key == nil && j.SignKey != nil {
		j.Key = j.SignKey.PublicKey // nothing is signed that has not been verified
	}
	chosen, err := j.choose()
	if err != nil {
		return Result{}, err
	}
	result := Result{Hops: chosen.links, VerifiedBy: j.Key}
	if j.SignKey != nil {
		result.VerifiedBy = j.SignKey.PublicKey
	}

	stranded, err := j.checkStranded(catalog.State{Entries: chosen.entries, Record: chosen.record})
	if err != nil {
		return Result{}, err
	}
	unsigned, err := j.checkSignatures(ctx, chosen.derived)
	if err != nil {
		return Result{}, err
	}
	result.Warnings = append(stranded, unsigned...)
	if err := j.verifySource(ctx, chosen.entries); err != nil {
		return Result{}, err
	}

	planned, err := j.planTransfers(ctx, chosen)
	if err != nil {
		return Result{}, err
	}
	if err := j.compare(ctx, planned, &result); err != nil || j.DryRun {
		return result, err
	}

	if err := j.send(ctx, planned); err != nil {
		return result, err
	}
	j.Progress.Say("Verifying " + j.Destination.String())
	checker := publish.Verifier{Store: j.To.Client, Place: j.Destination, Key: result.VerifiedBy, Download: j.Destination.Folder != ""}
	if err := checker.Require(ctx, planned.images()); err != nil {
		return result, fmt.Errorf("\"latest\" was not moved, because %w", err)
	}
	return result, publish.Overtaken(j.moveLatest(ctx, planned))
}

// checkSignatures refuses to leave a catalog unsigned where the user, or the destination's clusters, rely on signatures.
func (j Job) checkSignatures(ctx context.Context, derived bool) (warnings []string, err error) {
	if j.SignKey != nil && len(j.To.Catalog.Rest) == 0 && j.From.Catalog.Covers(j.To.Catalog.State) {
		return nil, nil
	}
	if j.SignKey != nil {
		// The destination's own changes are about to be signed too.
		return nil, j.To.RequireSignature(ctx, j.SignKey.PublicKey, j.To.Catalog)
	}

	sourceSigned, sourceErr := j.From.SeemsSigned(ctx, j.From.Catalog)
	destinationSigned, destinationErr := j.To.SeemsSigned(ctx, j.To.Catalog)
	if err := errors.Join(sourceErr, destinationErr); err != nil {
		return nil, err
	}

	const anew = "a catalog that is trimmed, rewritten or has changes of the destination's own is a new image, which the source's signature does not cover"
	staysSigned := sourceSigned && !derived
	switch {
	case derived && j.Key != nil:
		return nil, errors.New(anew + ": give --sign-key, with a key of your own if the publisher's is not yours")
	case destinationSigned && !staysSigned:
		return nil, fmt.Errorf("the catalog in %s is signed, clusters may require that, and the new one would not be: give --sign-key", j.Destination)
	case sourceSigned && derived:
		return []string{"The catalog is not signed, because " + anew + ". --sign-key signs it."}, nil
	case sourceSigned && j.Key == nil:
		return []string{"The signatures were copied, but not verified. With --key they are, and clusters get a signature policy."}, nil
	}
	return nil, nil
}

// verifySource leaves the layers' digests to the copy, which fails on any that differs.
func (j Job) verifySource(ctx context.Context, entries catalog.Entries) error {
	j.Progress.Say("Verifying " + j.Source.String())
	checker := publish.Verifier{Store: j.From.Client, Place: j.Source, Key: j.Key}
	err := checker.Require(ctx, append(j.From.Builds(j.fromSource(entries)), j.From.Own(j.From.Catalog)))

	if problems, unsound := errors.AsType[publish.Problems](err); unsound && problems[0].Fault == publish.Unsigned {
		return fmt.Errorf("nothing was copied, because %w\nGive the source's own --key; or, if the source is yours and unsigned, sign it with \"agones-olm sign %s\"",
			err, j.From.Catalog.Digest)
	}
	if err != nil {
		return fmt.Errorf("nothing was copied, because %w", err)
	}
	return nil
}

// fromSource leaves out the builds that only the destination has.
func (j Job) fromSource(entries catalog.Entries) catalog.Entries {
	entries = maps.Clone(entries)
	maps.DeleteFunc(entries, func(v version.Version, _ catalog.Entry) bool { return !j.From.Catalog.Has(v) })
	return entries
}

// origin is the namespace that the destination's images name, and are signed under.
func (j Job) origin() string {
	if j.Rewrite {
		return j.Destination.Namespace
	}
	return publish.Origin(j.From.Catalog.Entries)
}

// signer takes each chart's URL and digest from the source's provenance, which is verified.
func (j Job) signer() *sign.Signer {
	if j.SignKey == nil {
		return nil
	}

	return &sign.Signer{
		Key:         j.SignKey,
		Package:     j.Config.Package,
		ChartName:   j.Config.Chart.Name,
		ToolVersion: j.ToolVersion,
		Occasion:    sign.Mirrored,
		Chart: func(ctx context.Context, v version.Version) (sign.Chart, error) {
			side, key := j.From, j.Key
			if !side.Catalog.Has(v) {
				side, key = j.To, j.SignKey.PublicKey
			}
			operator, _ := side.ImagesOf(v, side.Catalog.Entries[v])
			claims, err := key.Claims(ctx, side.Client, operator.Reference)
			return sign.ChartIn(claims.Predicate(sign.Provenance)), err
		},
	}
}
