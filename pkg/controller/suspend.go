package controller

import (
	"context"
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// watchOnly finds what the operator would put right if it were not suspended. It writes nothing.
func (i *installation) watchOnly(ctx context.Context, res *resource) (result, error) {
	past, err := i.store.Read(ctx)
	if err != nil {
		return result{}, err
	}
	latest := past.Latest()
	wanted, err := i.parse(latest.Manifest, nil)
	if err != nil {
		return result{}, err
	}
	i.watches.ensure(ctx, wanted.objects)

	var reached result
	for _, o := range wanted.objects {
		change, err := i.applier.Plan(ctx, apply.Goal{Desired: o, Claimed: true, HasRun: true})
		switch {
		case apply.LacksNamespace(err):
		case err != nil:
			reached.drift = append(reached.drift, err.Error())
		case change.RepairsDrift():
			reached.drift = append(reached.drift, fmt.Sprintf("%s: %s", apply.RefOf(o), change.Undone()))
		}
	}

	message := []string{"the operator changes nothing until spec.operator.suspend is taken out"}
	switch {
	case res.isDeleted():
		message = append(message, "The removal waits")
	case latest.request != res.asked.id:
		message = append(message, "The present spec or version has not been applied")
	}
	if len(reached.drift) > 0 {
		message = append(message, "It will then undo this: "+strings.Join(reached.drift, "; "))
	}
	reached.suspension = strings.Join(message, ". ")
	return reached, nil
}
