package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/validate"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ErrUnfit says that a version cannot be published while one of its tags stays.
var ErrUnfit = errors.New("its tag is taken by an image that cannot be adopted")

// ErrOlderOperator comes with ErrUnfit where a rebuild can simply take the version's place.
var ErrOlderOperator = errors.New("an interrupted run of an older agones-olm has left it")

func unfit(v version.Version, tag string, cause error) error {
	return fmt.Errorf("%w: %s: %w. Delete the tag, or list %s under catalog.rebuilds", ErrUnfit, tag, cause, v.NextRebuild())
}

// Adopter takes over the images that another run has tagged, and has not put into a catalog.
// A tag never moves, so such an image is published as it is, or not at all.
type Adopter struct {
	Config    *config.Config
	Reader    Reader
	Validator validate.Validator
	// Platforms are those that an operator must be built for.
	Platforms []oci.Platform
	// Key is nil in a run that does not sign. Otherwise it must have signed what is adopted.
	Key *sign.PublicKey
}

// pull reads the image under a version's tag. What somebody else may have put there must not get into a signed catalog.
func (a Adopter) pull(ctx context.Context, v version.Version, tag string) (Pulled, error) {
	pulled, err := a.Reader.Pull(ctx, tag)
	if errors.Is(err, oci.ErrForeign) {
		return Pulled{}, unfit(v, tag, fmt.Errorf("it is foreign content, perhaps another project's: %w", err))
	}
	if err != nil || a.Key == nil {
		return pulled, stage.Fatal(err)
	}

	signed, err := a.Key.Signed(ctx, a.Reader.Client, pulled.Reference, tag)
	if err != nil || signed {
		return pulled, stage.Fatal(err)
	}
	return Pulled{}, unfit(v, tag,
		fmt.Errorf(`it is not signed with this key (if it is yours, run "agones-olm sign %s")`, imageref.Digest(pulled.Reference)))
}

// Operator returns the image under a version's tag, if it serves the config's API with that version's chart.
func (a Adopter) Operator(ctx context.Context, v version.Version) (Pulled, error) {
	if err := a.requireGeneration(ctx, v); err != nil {
		return Pulled{}, err
	}
	return a.pullOperator(ctx, v)
}

// requireGeneration refuses an operator that another generation of the tool has left: today's bundle would not fit it,
// and an edge could lead back to it. It leaves an image that is missing or foreign to the checks that follow.
func (a Adopter) requireGeneration(ctx context.Context, v version.Version) error {
	tag := a.Reader.Repos.OperatorTag(v)
	generation := operator.Generation
	err := a.Reader.Client.Read(ctx, tag, func(artifact oci.Artifact) error {
		bases, described, err := oci.Unpack(artifact)
		if err == nil && described.Version == v.String() {
			generation = bases[0].Generation()
		}
		return err
	})

	switch {
	case err != nil && !errors.Is(err, registry.ErrNotFound) && !errors.Is(err, oci.ErrForeign):
		return stage.Fatal(err)
	case generation < operator.Generation:
		return fmt.Errorf("%w: %s: %w", ErrUnfit, tag, ErrOlderOperator)
	case generation > operator.Generation:
		return fmt.Errorf("%w: %s: a newer agones-olm has pushed it. Upgrade this one", ErrUnfit, tag)
	}
	return nil
}

func (a Adopter) pullOperator(ctx context.Context, v version.Version) (Pulled, error) {
	tag := a.Reader.Repos.OperatorTag(v)
	pulled, err := a.pull(ctx, v, tag)
	if err != nil {
		return Pulled{}, err
	}
	if err := a.checkOperatorFiles(v, pulled.Files); err != nil {
		return Pulled{}, unfit(v, tag, err)
	}

	pulled.Platforms, err = a.Reader.Platforms(ctx, tag)
	if err != nil {
		return Pulled{}, stage.Fatal(err)
	}
	for _, platform := range a.Platforms {
		if !slices.Contains(pulled.Platforms, platform) {
			return Pulled{}, unfit(v, tag, fmt.Errorf("it is not built for %s", platform))
		}
	}
	return pulled, nil
}

func (a Adopter) checkOperatorFiles(v version.Version, files fileset.Set) error {
	adapted := operator.Chart(files, a.Config)
	if len(adapted) == 0 {
		return errors.New("it holds no chart")
	}

	var metadata struct {
		Version string `json:"version"`
	}
	if err := yaml.Unmarshal(adapted["Chart.yaml"], &metadata); err != nil {
		return fmt.Errorf("its Chart.yaml: %w", err)
	}
	held, err := version.ParseUpstream(metadata.Version)
	if err != nil || held != v.Upstream() {
		return fmt.Errorf("it holds the chart %q", metadata.Version)
	}

	settings, err := render.ReadSettings(adapted)
	if err != nil {
		return err
	}
	if settings.Resource != chart.ResourceOf(a.Config) || settings.Package != a.Config.Package {
		return fmt.Errorf("it was built for another API or package than the config has: %s, in %s", settings.Resource.GroupVersionKind(), settings.Package)
	}
	return nil
}

// Refit returns s with the chart of an adopted operator, and a bundle that grants and lists what that chart renders.
func (a Adopter) Refit(ctx context.Context, s *project.Source, adopted Pulled) (*project.Source, error) {
	refitted, err := project.WithChart(ctx, s, operator.Chart(adopted.Files, a.Config))
	if err == nil {
		_, err = a.Validator.Source(refitted)
	}
	if err != nil && !stage.IsFatal(err) {
		return nil, unfit(s.Version, a.Reader.Repos.OperatorTag(s.Version), err)
	}
	return refitted, err
}
