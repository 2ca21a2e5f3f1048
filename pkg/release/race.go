package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// attempts allows for a run that loses its claim, its place in the log and "latest", and then the same with a merge.
const attempts = 10

// contest is a change of a catalog that other runs may be changing too.
type contest struct {
	client   *registry.Client
	progress stage.Progress
	// change works from what is published. settle only ends a fork: until then, nothing but "latest" says which side has won.
	change, settle func(*registry.Client) error
}

// run starts again whenever another run gets there first.
func (c contest) run() error {
	isLogged := false
	for attempt := 1; ; attempt++ {
		err := c.change(c.client)
		raced := errors.Is(err, publish.ErrRaced)
		switch {
		case err != nil && !raced && isLogged:
			return errors.Join(err, c.settle(c.client))
		case !raced || attempt == attempts:
			return err
		}

		c.progress.Say(fmt.Sprintf("Starting again, to keep its work: %v", err))
		isLogged = isLogged || errors.Is(err, publish.ErrOvertaken)
		c.client = c.client.Renewed()
	}
}

// untilUncontested runs a change of the project's package as a contest.
func (p *Project) untilUncontested(ctx context.Context, target Target, change func(*Project) error) error {
	with := func(client *registry.Client) *Project {
		renewed := *p
		renewed.Registry = client
		return &renewed
	}
	unchanged := func(publish.Snapshot) (catalog.Change, error) {
		return catalog.Change{Plan: catalog.Plan{Unchanged: true}}, nil
	}

	return contest{
		client: p.Registry, progress: p.Progress,
		change: func(client *registry.Client) error { return change(with(client)) },
		settle: func(client *registry.Client) error {
			_, _, err := with(client).changeOnce(ctx, RuleOptions{}, target, unchanged)
			return err
		},
	}.run()
}
