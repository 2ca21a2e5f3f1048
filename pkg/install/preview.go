package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/controller"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Preview is what an install would do.
type Preview struct {
	Method Method `json:"method"`
	// Spec is what the resource would hold, in a takeover. Otherwise the user has given it.
	Spec config.Values `json:"-"`
	// Hops has one item for each version on the way, or one for the installed version. It ends at the first refusal.
	Hops []Hop `json:"hops"`
	// Refusals are all that would stop the install.
	Refusals []string `json:"refusals"`

	unmarked []apply.Ref
}

// Hop is what one version's operator would do to the chart's objects.
type Hop struct {
	Version version.Version `json:"version"`
	Changes []Change        `json:"changes"`
	// Restarts names the workloads whose pods would be replaced, and Certificates the objects in which one would change.
	Restarts     []string `json:"restarts"`
	Certificates []string `json:"certificates"`
	Hooks        []string `json:"hooks"`
	Warnings     []string `json:"warnings"`
}

// Change is to one object. Its diff shows no Secret's data, and no value from valuesFrom.
type Change struct {
	apply.Ref
	// Action is create, update or delete.
	Action string `json:"action"`
	Diff   string `json:"diff"`
}

// Err is nil if nothing would be refused.
func (p Preview) Err() error {
	if len(p.Refusals) == 0 {
		return nil
	}
	return errors.New("this would be refused, so nothing was changed:\n  " + strings.Join(p.Refusals, "\n  "))
}

// DryRun does all that Install does before its first write, and then tries each hop on the server. It changes nothing.
func DryRun(ctx context.Context, cluster kube.Cluster, r Request) (Preview, error) {
	r, move, err := prepareTakeover(ctx, cluster, r)
	if err != nil {
		return Preview{}, err
	}
	p, found, err := detect(ctx, cluster.Reader, r)
	if err == nil {
		_, err = newInstaller(ctx, cluster, p, found, r.Say)
	}
	if err != nil {
		return Preview{}, errors.Join(err, Preview{Refusals: move.obstacles}.Err())
	}
	return preview(ctx, cluster, p, found, move)
}

func preview(ctx context.Context, cluster kube.Cluster, p plan, found detected, move takeoverPlan) (Preview, error) {
	stops := found.stops(p.Target)
	var trials []controller.Trial
	for _, v := range stops {
		spec := found.Spec
		if v != p.Target && found.Resource != nil {
			spec = found.Resource.Spec.Values
		}
		trial, err := p.trialOf(ctx, v, spec)
		if err != nil {
			return Preview{}, err
		}
		trials = append(trials, trial)
	}

	subject, err := kube.Get[unstructured.Unstructured](ctx, cluster.Reader, p.Resource().Ref)
	if err != nil {
		return Preview{}, err
	}
	if subject == nil {
		subject = p.resource()
	}
	outcomes, err := controller.Preview(ctx, cluster.Config, subject, move.isTakeover, trials)
	if err != nil {
		return Preview{}, err
	}

	result := Preview{Method: p.Method, Refusals: append([]string{}, move.obstacles...)}
	if move.isTakeover {
		result.Spec = found.Spec
	}
	for n, outcome := range outcomes {
		result.Hops = append(result.Hops, hopOf(stops[n], outcome))
		if outcome.Refusal != nil {
			result.Refusals = slices.AppendSeq(result.Refusals, strings.SplitSeq(outcome.Refusal.Error(), "\n"))
		}
		for _, change := range outcome.Changes {
			if change.IsUnmarked {
				result.unmarked = append(result.unmarked, change.Ref)
			}
		}
	}
	return result, nil
}

func (p plan) trialOf(ctx context.Context, v version.Version, spec config.Values) (controller.Trial, error) {
	b, err := p.bundleOf(ctx, v)
	if err != nil {
		return controller.Trial{}, err
	}
	files, err := p.Available.chartOf(ctx, v, b)
	if err != nil {
		return controller.Trial{}, err
	}
	chart, err := render.Load(files)
	if err != nil {
		return controller.Trial{}, fmt.Errorf("the chart of %s: %w", v, err)
	}
	spec, err = plainValues(spec)
	return controller.Trial{Chart: chart, Rules: rulesOf(b.CSV.Spec.InstallStrategy.StrategySpec.ClusterPermissions), Spec: spec}, err
}

// chartOf refuses an operator that renders otherwise than this tool does.
func (a *Available) chartOf(ctx context.Context, v version.Version, b *bundle.Bundle) (fileset.Set, error) {
	switch generation := operator.GenerationIn(b.CSV.Annotations); {
	case generation < operator.Generation:
		return nil, fmt.Errorf("the operator of %s is too old for this tool to say what it would do. Publish a new one with \"agones-olm rebuild --versions %s\"", v, v.Upstream())
	case generation > operator.Generation:
		return nil, fmt.Errorf("the operator of %s is newer than this tool: upgrade agones-olm", v)
	}
	return a.Chart(ctx, v)
}

func hopOf(v version.Version, outcome controller.Outcome) Hop {
	hop := Hop{
		Version: v, Changes: []Change{}, Restarts: []string{}, Certificates: []string{},
		Hooks: append([]string{}, outcome.Hooks...), Warnings: append([]string{}, outcome.Warnings...),
	}
	for _, c := range outcome.Changes {
		if c.Before == c.After {
			continue
		}

		change := Change{Ref: c.Ref, Action: "update", Diff: udiff.Unified(c.String(), c.String(), c.Before, c.After)}
		switch {
		case c.Before == "":
			change.Action = "create"
		case c.After == "":
			change.Action = "delete"
		}
		hop.Changes = append(hop.Changes, change)
		if c.Restarts {
			hop.Restarts = append(hop.Restarts, c.String())
		}
		if c.TouchesCertificates {
			hop.Certificates = append(hop.Certificates, c.String())
		}
	}
	return hop
}
