package controller

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/agones-operator/agones-olm/pkg/render"
)

// rendering is a render with what it depends on. It is used again for as long as that holds.
type rendering struct {
	request      string
	isUpgrade    bool
	capabilities *common.Capabilities
	lookups      *lookups
	// renewAt is when the same input will render otherwise, and graceEnds until when old clients work. Either may be zero.
	renewAt, graceEnds time.Time

	content content
	// refusal is the chart's own verdict on the values, as opposed to a failure to ask it.
	refusal error
}

// render gives what the spec renders, or a refusal.
func (i *installation) render(ctx context.Context, res *resource, past history, isUpgrade bool) (content, error) {
	if res.asked.failure != nil {
		return content{}, res.asked.failure
	}
	capabilities, err := i.capabilities(res)
	if err != nil {
		return content{}, err
	}
	next := &rendering{request: res.asked.id, isUpgrade: isUpgrade, capabilities: capabilities}

	holds, err := i.lastRender.holdsFor(ctx, next, i.now())
	if err != nil {
		return content{}, err
	}
	if !holds {
		if err := i.run(ctx, res, next, past.Latest()); err != nil {
			return content{}, err
		}
		i.lastRender = next
	}
	return i.lastRender.content, i.lastRender.refusal
}

func (r *rendering) holdsFor(ctx context.Context, next *rendering, now time.Time) (bool, error) {
	if r == nil {
		return false, nil
	}

	sameInput := r.isUpgrade == next.isUpgrade && r.request == next.request && reflect.DeepEqual(r.capabilities, next.capabilities)
	isDue := !r.renewAt.IsZero() && !now.Before(r.renewAt)
	if !sameInput || isDue {
		return false, nil
	}
	return r.lookups.unchanged(ctx)
}

// run fills in the rest of a rendering.
func (i *installation) run(ctx context.Context, res *resource, r *rendering, latest revision) error {
	renders.With(labelsOf(res.key())).Inc()
	r.lookups = newLookups(i.cluster)
	name := render.StateSecret(i.owner.Release)
	secret, err := r.lookups.Lookup(ctx, render.Query{APIVersion: "v1", Kind: "Secret", Namespace: name.Namespace, Name: name.Name})
	if err != nil {
		return err
	}

	cache := i.cache
	i.cache = nil // renders that fail would each add to it
	rendered, err := i.Chart.Render(ctx, render.Input{
		Release: i.owner.Release, Values: res.asked.values, Capabilities: r.capabilities,
		IsUpgrade: r.isUpgrade, Notes: res.deployedNotes(), State: render.StateOf(secret), Backup: latest.state(),
		Now: i.now(), Cluster: r.lookups, Generator: render.Random{}, Cache: cache,
	})
	if err == nil {
		i.cache = rendered.Cache()
		rendered.Objects, err = patched(rendered.Objects, res.asked.Patches, res.GetNamespace())
	}
	switch {
	case r.lookups.failure != nil:
		return r.lookups.failure
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		r.refusal = refusal{err}
		return nil
	}

	r.renewAt, r.graceEnds = rendered.RenewAt, rendered.GraceEnds
	observeExpiry(res.key(), rendered.Expiry)
	r.content = content{Chart: i.Chart.Name(), Version: i.Chart.Version(), Values: res.asked.values, Notes: rendered.Notes}
	r.content.Manifest, r.content.Hooks, err = rendered.Manifest(i.Chart.Name())
	if err != nil {
		r.refusal = refusal{err}
	}
	return nil
}

// followGrace is for a render that is deployed.
func (i *installation) followGrace(res *resource, reached *result) {
	message := ""
	if ends := i.lastRender.graceEnds; !ends.IsZero() {
		message = fmt.Sprintf("clients with the certificates from before the rotation work until %s. To end that now, set operator.rotationGrace to 0s", ends.UTC().Format(time.RFC3339))
	}
	i.warn(res, oldClientsTrusted, "Grace", message)

	if due := i.lastRender.renewAt; !due.IsZero() {
		reached.dueIn = max(time.Second, due.Sub(i.now()))
	}
}
