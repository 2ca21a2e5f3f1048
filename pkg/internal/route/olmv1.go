package route

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/kube"
	"github.com/agones-operator/agones-olm/pkg/internal/route/plan"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// olmV1 installs through OLM v1. A ClusterCatalog serves the catalog, and a ClusterExtension names the version to run.
type olmV1 struct {
	cluster kube.Cluster
	plan    plan.Plan
	say     func(string)
}

func newOLMv1(ctx context.Context, cluster kube.Cluster, p plan.Plan, say func(string)) (Route, error) {
	_, err := kube.DryRun[kube.Header](ctx, cluster.Reader, clusterExtension(p, p.Target))

	needsAccount := apierrors.IsInvalid(err) && strings.Contains(err.Error(), "spec.serviceAccount")
	if needsAccount && p.Settings.ServiceAccount == "" {
		return nil, request.Misusef("this cluster's OLM v1 installs with a ServiceAccount's rights: name one in %s with --service-account",
			p.Namespace)
	}
	if err != nil {
		return nil, err
	}
	return olmV1{cluster: cluster, plan: p, say: say}, nil
}

func (o olmV1) Prepare(ctx context.Context) error {
	catalog := clusterCatalog(o.plan)
	if err := o.cluster.Writer.Apply(ctx, catalog); err != nil {
		return err
	}

	err := o.cluster.Waiter.Until(ctx, "the catalog", func() error {
		live, err := kube.Need[kube.Conditioned](ctx, o.cluster.Reader, catalog.Ref)
		if err != nil {
			return err
		}
		if live.Holds("Serving") == nil {
			return progressOf(kube.ClusterCatalogs, live.Status.Conditions)
		}
		return nil
	})
	if err != nil {
		return err
	}

	o.say("OLM v1 serves the catalog " + o.plan.Offer.CatalogImage)
	return nil
}

func (o olmV1) Move(ctx context.Context, v version.Version) error {
	if err := o.cluster.Writer.Apply(ctx, clusterExtension(o.plan, v)); err != nil {
		return err
	}
	o.say(fmt.Sprintf("Asked OLM v1 for %s", v))

	return o.AwaitRunning(ctx, v)
}

func (o olmV1) AwaitRunning(ctx context.Context, v version.Version) error {
	pkg := o.plan.Config.Package
	csvName := v.CSVName(pkg)

	return o.cluster.Waiter.Until(ctx, csvName, func() error {
		extension, err := kube.Need[kube.Extension](ctx, o.cluster.Reader, kube.ClusterExtensions.Named("", pkg))
		if err != nil {
			return err
		}

		status := extension.Status
		if status.Install.Bundle.Name != csvName || !meta.IsStatusConditionTrue(status.Conditions, "Installed") {
			return progressOf(kube.ClusterExtensions, status.Conditions)
		}
		return o.cluster.Reader.CheckRollout(ctx, o.plan.Operator())
	})
}

func (olmV1) Finish(context.Context) error { return nil }

// progressOf says how far OLM v1 has come with an object that is not ready.
func progressOf(a kube.API, conditions []metav1.Condition) error {
	progressing := meta.FindStatusCondition(conditions, "Progressing")
	if progressing == nil {
		return fmt.Errorf("OLM v1 has not picked up the %s", a.Kind)
	}
	return kube.Reason("the "+a.Kind+" reports "+progressing.Reason, progressing.Message)
}

// removeOLMv1 removes what stays when the ClusterExtension is gone.
func removeOLMv1(ctx context.Context, cluster kube.Cluster, cfg *config.Config) error {
	return cluster.DeleteAll(ctx, kube.ClusterCatalogs.Everywhere().Labelled(plan.Ours(cfg).String()))
}
