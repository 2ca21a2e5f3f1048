package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/repos"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
)

// CheckRights names every repository that cannot be written, before anything is uploaded to any.
// On quay.io, asking creates the repositories.
func CheckRights(ctx context.Context, client *registry.Client, names repos.Set) error {
	repositories := names.All()
	refusals, err := stage.Map(ctx, len(repositories), repositories, func(ctx context.Context, repository string) (refusal, _ error) {
		return client.CheckPush(ctx, repository), nil
	})
	if err != nil {
		return err
	}

	err = errors.Join(refusals...)
	if errors.Is(err, registry.ErrDenied) {
		return fmt.Errorf("%w\nNothing was uploaded. Log in with docker or podman, or set REGISTRY_USERNAME and REGISTRY_PASSWORD, for an account that may write there", err)
	}
	return err
}

// CheckPublic pulls from each repository as a cluster with no login would, if that is required.
func (r Registry) CheckPublic(ctx context.Context, p plan.Plan, catalogTag string) error {
	if !r.RequirePublic {
		return nil
	}
	head := p.Head()

	var private []string
	for _, tag := range []string{r.Repos.OperatorTag(head), r.Repos.BundleTag(head), catalogTag} {
		_, err := r.Anonymous.Digest(ctx, tag)
		switch {
		case errors.Is(err, registry.ErrDenied), errors.Is(err, registry.ErrNotFound):
			private = append(private, imageref.Repository(tag))
		case err != nil:
			return err
		}
	}
	if len(private) == 0 {
		return nil
	}

	slices.Sort(private)
	return fmt.Errorf("these repositories are private, so \"latest\" was not moved: %s\nMake them public in the registry's settings, and run again", strings.Join(private, ", "))
}
