package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ErrNumberTaken says that a build must be made again under the next number, since a tag never moves.
var ErrNumberTaken = errors.New("another run has taken its tags for other images")

// Leftovers is what other runs have tagged or claimed, and have not put into a catalog.
// Such an image is published only if this run makes the very same, so a build always holds its own run's inputs.
type Leftovers struct {
	config *config.Config
	tags   Tags
	claims claimReader
}

// Leftovers returns those of the snapshot.
func (s Snapshot) Leftovers(cfg *config.Config) *Leftovers {
	return &Leftovers{config: cfg, tags: s.Tags, claims: claimReader{Reader: s.Reader}}
}

// Concern reports whether another run has tagged or claimed v.
func (l *Leftovers) Concern(ctx context.Context, v version.Version) (bool, error) {
	if l.tags.Operator[v] || l.tags.Bundle[v] {
		return true, nil
	}
	rivals, err := l.claims.rivals(ctx, l.tags.claims, claim{v: "any"})
	return len(rivals) > 0, stage.Fatal(err)
}

// Match reports whether both of a build's tags point to its images already. It fails if they never can.
func (l *Leftovers) Match(ctx context.Context, build Build) (bool, error) {
	hasOperator, operatorErr := l.holds(ctx, build.Version, build.Operator)
	if operatorErr != nil && !errors.Is(operatorErr, ErrNumberTaken) {
		return false, operatorErr
	}
	hasBundle, err := l.holds(ctx, build.Version, build.Bundle)
	switch {
	case err != nil:
		return false, err
	case operatorErr != nil:
		return false, operatorErr
	case hasBundle:
		return hasOperator, nil
	}

	rivals, err := l.claims.rivals(ctx, l.tags.claims, claimOf(build))
	if len(rivals) > 0 {
		return false, ErrNumberTaken
	}
	return false, stage.Fatal(err)
}

// holds fails where the image's tag points to another.
func (l *Leftovers) holds(ctx context.Context, v version.Version, image Packed) (bool, error) {
	tagged, err := l.claims.Lookup(ctx, image.Tag)
	if err != nil || tagged == "" || tagged == imageref.Digest(image.Reference) {
		return tagged != "", stage.Fatal(err)
	}

	var objection string
	err = l.claims.Client.Read(ctx, image.Tag, func(artifact oci.Artifact) (err error) {
		objection, err = l.objection(v, artifact)
		return err
	})
	switch {
	case errors.Is(err, oci.ErrForeign):
		objection = "it is foreign content, perhaps another project's"
	case errors.Is(err, registry.ErrNotFound):
		return false, nil
	case err != nil:
		return false, stage.Fatal(err)
	case objection == "":
		return false, ErrNumberTaken
	}
	return false, fmt.Errorf("its tag is taken by an image that cannot be adopted: %s: %s. Delete the tag, or list %s under catalog.rebuilds",
		image.Tag, objection, v.NextRebuild())
}

// objection says why an image is not one that a release of this package has left. Then the repository may be
// somebody else's, and only the user can say whether to go on in it.
func (l *Leftovers) objection(v version.Version, artifact oci.Artifact) (string, error) {
	bases, described, err := oci.Unpack(artifact)
	if err != nil {
		return "", err
	}
	switch ours, err := isOurs(artifact); {
	case !ours:
		return "", cmp.Or(err, oci.ErrForeign)
	case described.Version != v.String():
		return fmt.Sprintf("it holds the chart %q", described.Version), nil
	case bases[0].Generation() > operator.Generation:
		return "a newer agones-olm has pushed it, so upgrade this one", nil
	}

	files, err := oci.OwnFiles(artifact)
	if err != nil {
		return "", err
	}
	// A bundle has no settings, and neither has an operator of the first generation.
	settings, err := render.ReadSettings(operator.Chart(files, l.config))
	if err == nil && settings.Package != "" && settings.Package != l.config.Package {
		return "it was built for the package " + settings.Package, nil
	}
	return "", nil
}

// isOurs reports whether this tool has added an image's top layer.
func isOurs(artifact oci.Artifact) (bool, error) {
	img, err := oci.First(artifact)
	if err != nil {
		return false, err
	}
	file, err := img.ConfigFile()
	return err == nil && len(file.History) > 0 && file.History[len(file.History)-1].CreatedBy == "agones-olm", err
}
