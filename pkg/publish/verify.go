package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// Fault is what is wrong with an image.
type Fault string

// The faults. Unreadable is for an answer that is neither the image nor word of its absence.
const (
	Missing    Fault = "missing"
	Changed    Fault = "changed"
	Unsigned   Fault = "unsigned"
	Unreadable Fault = "unreadable"
	// Forked is the fault of a "latest" that lacks what another permanent tag holds.
	Forked Fault = "forked"
)

// Problem is one image's fault.
type Problem struct {
	Fault  Fault        `json:"fault"`
	Kind   catalog.Kind `json:"kind"`
	Image  string       `json:"image"`
	Detail string       `json:"detail"`
}

func (p Problem) String() string { return fmt.Sprintf("%s is %s: %s", p.Image, p.Fault, p.Detail) }

// Problems is the error of a place that is not sound.
type Problems []Problem

func (p Problems) Error() string {
	const listed = 10
	lines := []string{text.Count(len(p), "problem") + ":"}
	for _, problem := range p[:min(len(p), listed)] {
		lines = append(lines, "  "+problem.String())
	}
	if len(p) > listed {
		lines = append(lines, `  and more, which "agones-olm verify" lists`)
	}
	return strings.Join(lines, "\n")
}

// Verifier checks the images of one place.
type Verifier struct {
	Store registry.Store
	Place registry.Place
	// Key may be nil. Then signatures are not looked at.
	Key *sign.PublicKey
	// Download hashes every layer. Otherwise the store is only asked whether it has them.
	Download bool

	blobs blobs
}

// Check returns every problem of the images. It fails only where it cannot go on.
func (v *Verifier) Check(ctx context.Context, images []catalog.Image) (Problems, error) {
	const lookups = 4
	found, err := stage.Map(ctx, lookups, images, func(ctx context.Context, listed catalog.Image) (Problems, error) {
		problems, err := v.check(ctx, listed)
		if ctx.Err() != nil || errors.Is(err, registry.ErrDenied) {
			return nil, err
		}
		if err != nil {
			problems = append(problems, Problem{Fault: Unreadable, Detail: err.Error()})
		}

		for i := range problems {
			problems[i].Kind, problems[i].Image = listed.Kind, v.Place.Shown(listed.Tag)
		}
		return problems, nil
	})
	return slices.Concat(found...), err
}

// Require is Check for a caller that cannot go on with any problem.
func (v *Verifier) Require(ctx context.Context, images []catalog.Image) error {
	problems, err := v.Check(ctx, images)
	if len(problems) > 0 {
		return fmt.Errorf("%s has %w", v.Place, problems)
	}
	return err
}

func problemf(fault Fault, format string, args ...any) Problems {
	return Problems{{Fault: fault, Detail: fmt.Sprintf(format, args...)}}
}

func (v *Verifier) check(ctx context.Context, listed catalog.Image) (Problems, error) {
	moved, err := v.checkTag(ctx, listed)
	if err != nil {
		return nil, err
	}

	var inside Problems
	err = v.Store.Read(ctx, listed.Reference, func(artifact oci.Artifact) (err error) {
		inside, err = v.checkManifests(ctx, listed, artifact)
		return err
	})
	if errors.Is(err, registry.ErrNotFound) {
		moved = slices.DeleteFunc(moved, func(p Problem) bool { return p.Fault == Missing })
		return append(moved, problemf(Missing, "there is no %s", v.Place.Shown(listed.Reference))...), nil
	}
	return append(moved, inside...), err
}

func (v *Verifier) checkTag(ctx context.Context, listed catalog.Image) (Problems, error) {
	// A folder drops nothing, and "build" gives its catalog no permanent tag.
	needless := v.Place.Folder != "" && listed.Kind == catalog.CatalogKind
	if needless || listed.Tag == listed.Reference {
		return nil, nil
	}

	wanted := imageref.Digest(listed.Reference)
	switch tagged, err := registry.Lookup(ctx, v.Store, listed.Tag); {
	case err != nil || tagged == wanted:
		return nil, err
	case tagged == "":
		return problemf(Missing, "without that tag, a registry may drop %s", wanted), nil
	default:
		return problemf(Changed, "the tag points to %s, and the catalog names %s", tagged, wanted), nil
	}
}

func (v *Verifier) checkManifests(ctx context.Context, listed catalog.Image, artifact oci.Artifact) (Problems, error) {
	manifests, err := oci.Manifests(artifact)
	if err != nil {
		return nil, err
	}

	var damage, unsigned Problems
	for _, manifest := range manifests {
		found, err := v.checkBlobs(listed, manifest)
		if err != nil {
			return nil, err
		}
		damage = append(damage, found...)

		found, err = v.checkClaims(ctx, listed, manifest)
		if err != nil {
			return nil, err
		}
		// The index comes last, and speaks for its platforms where it is unsigned too.
		if len(found) > 0 {
			unsigned = found
		}
	}
	return append(slices.Compact(damage), unsigned...), nil
}

func (v *Verifier) checkClaims(ctx context.Context, listed catalog.Image, manifest oci.Artifact) (Problems, error) {
	if v.Key == nil || listed.Kind == catalog.OperandKind {
		return nil, nil
	}
	digest, err := manifest.Digest()
	if err != nil {
		return nil, err
	}
	claims, err := v.Key.Claims(ctx, v.Store, imageref.Pin(listed.Reference, digest.String()))
	if err != nil {
		return nil, err
	}

	lacking := claims.Lacks(listed.Identities[0])
	if len(lacking) == 0 {
		return nil, nil
	}
	return problemf(Unsigned, "by this key, %s has no %s", digest, strings.Join(lacking, ", no ")), nil
}
