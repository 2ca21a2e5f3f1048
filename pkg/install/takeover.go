package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/controller"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/takeover"
)

// takeoverPlan is what --take-over has found out.
type takeoverPlan struct {
	// isTakeover is false without that flag, and once the resource exists.
	isTakeover bool
	obstacles  []string
}

// prepareTakeover fills a request's namespace, name, version and values from the chart that runs.
func prepareTakeover(ctx context.Context, cluster kube.Cluster, r Request) (Request, takeoverPlan, error) {
	if !r.TakeOver {
		return r, takeoverPlan{}, nil
	}
	running, err := findRunning(ctx, cluster.Reader, r)
	if err != nil {
		return r, takeoverPlan{}, err
	}
	r.Namespace, r.Name = running.Namespace, running.Name
	// A run that has come this far before only has to finish.
	if exists, err := cluster.Reader.Exists(ctx, kube.OwnAPI(r.Config).Named(r.Namespace, r.Name)); err != nil || exists {
		return r, takeoverPlan{}, err
	}

	move := takeoverPlan{isTakeover: true}
	move.obstacles, err = running.Managers(ctx, cluster.Reader)
	if err != nil {
		return r, move, err
	}
	if r.Version != nil && r.Version.Upstream() != running.Version {
		move.obstacles = append(move.obstacles, fmt.Sprintf("%s runs, and the operator must start there. Leave --version out, and upgrade afterwards", running.Version))
		r.Version = nil
	}
	r.Version = cmp.Or(r.Version, &running.Version)
	r.Say(fmt.Sprintf("Found %s %s, as the release %s", r.Config.Chart.Name, running.Version, running.NamespacedName))

	if !r.Values.hasFiles() {
		r.Values.files, err = valuesOf(ctx, cluster, r, running)
	}
	return r, move, err
}

func findRunning(ctx context.Context, cluster kube.Reader, r Request) (takeover.Running, error) {
	all, err := takeover.Find(ctx, cluster, r.Config.Chart.Name)
	if err != nil {
		return takeover.Running{}, err
	}
	all = slices.DeleteFunc(all, func(each takeover.Running) bool {
		return cmp.Or(r.Namespace, each.Namespace) != each.Namespace || cmp.Or(r.Name, each.Name) != each.Name
	})

	var names []string
	for _, each := range all {
		names = append(names, each.String())
	}
	switch len(all) {
	case 0:
		return takeover.Running{}, fmt.Errorf("no workload of the chart %s was found to take over. Check --namespace and --name, or install without --take-over", r.Config.Chart.Name)
	case 1:
		return all[0], nil
	}
	return takeover.Running{}, fmt.Errorf("the chart runs as %s: choose one with --namespace and --name", strings.Join(names, " and "))
}

func valuesOf(ctx context.Context, cluster kube.Cluster, r Request, running takeover.Running) (config.Values, error) {
	available, err := r.Find(ctx, r.Registry, r.Version)
	if err != nil {
		return nil, err
	}
	build, _, err := available.Choose(available.NewestBuild(r.Version), r.Channel)
	if err != nil {
		return nil, fmt.Errorf("the operator must start at the version that runs, but %w", err)
	}
	b, err := available.Bundle(ctx, build)
	if err != nil {
		return nil, err
	}

	source := takeover.Source{Config: r.Config}
	source.Chart, err = available.chartOf(ctx, build, b)
	if err != nil {
		return nil, err
	}
	source.Cluster, source.Capabilities, err = controller.Connect(cluster.Config)
	if err != nil {
		return nil, err
	}
	if running.Revision == nil {
		r.Say("Helm has no record of it, so its values are worked out from its objects")
	}

	values, notes, err := running.Values(ctx, source)
	for _, note := range notes {
		r.Say(note)
	}
	return values, err
}

// adopt shows what would differ, asks, and marks the objects for the operator.
func adopt(ctx context.Context, cluster kube.Cluster, r Request, p plan, found detected, move takeoverPlan) error {
	shown, err := preview(ctx, cluster, p, found, move)
	if err != nil {
		return err
	}
	if err := shown.Err(); err != nil {
		return err
	}
	if err := r.Confirm(shown); err != nil {
		return err
	}
	return controller.Adopt(ctx, cluster.Config, types.NamespacedName{Namespace: p.Namespace, Name: p.Name}, shown.unmarked)
}
