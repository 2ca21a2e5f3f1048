package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// CheckPermissions names every repository that cannot be written, before anything is uploaded to any.
// On quay.io, asking creates the repositories.
func CheckPermissions(ctx context.Context, client *registry.Client, repositories []string) error {
	denials, err := stage.Map(ctx, len(repositories), repositories, func(ctx context.Context, repository string) (denial, _ error) {
		return client.CheckPush(ctx, repository), nil
	})
	if err != nil {
		return err
	}

	err = errors.Join(denials...)
	if errors.Is(err, registry.ErrDenied) {
		return fmt.Errorf("%w\nNothing was uploaded. Log in with docker or podman, or set REGISTRY_USERNAME and REGISTRY_PASSWORD, for an account that may write there", err)
	}
	return err
}

// CheckPublic pulls from each repository as a cluster with no login would, if that is required.
func (p Pusher) CheckPublic(ctx context.Context, next catalog.State, catalogTag string) error {
	if !p.RequirePublic {
		return nil
	}
	head := next.Head()

	var private []string
	for _, tag := range []string{p.Repos.OperatorTag(head), p.Repos.BundleTag(head), catalogTag} {
		_, err := p.Anonymous.Digest(ctx, tag)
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
