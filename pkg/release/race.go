package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/publish"
)

// attempts allows for a run that loses its claim, its place in the log and "latest", one after another.
const attempts = 5

// untilUncontested starts a change again, from what is published, whenever another run gets there first.
func (p *Project) untilUncontested(ctx context.Context, target Target, change func(*Project) error) error {
	renewed := *p
	isLogged := false
	for attempt := 1; ; attempt++ {
		err := change(&renewed)
		raced := errors.Is(err, publish.ErrRaced)
		switch {
		case err != nil && !raced && isLogged:
			return errors.Join(err, renewed.settle(ctx, target))
		case !raced || attempt == attempts:
			return err
		}

		p.Progress.Say(fmt.Sprintf("Starting again, to keep its work: %v", err))
		isLogged = isLogged || errors.Is(err, publish.ErrOvertaken)
		renewed.Registry = renewed.Registry.Renewed()
	}
}

// settle ends the fork that a run has left, whose change has lost a race and is now refused.
// Until then, only "latest" says which side has won.
func (p *Project) settle(ctx context.Context, target Target) error {
	_, _, err := p.changeOnce(ctx, RuleOptions{}, target, func(publish.Snapshot) (catalog.Change, error) {
		return catalog.Change{Plan: catalog.Plan{Unchanged: true}}, nil
	})
	return err
}
