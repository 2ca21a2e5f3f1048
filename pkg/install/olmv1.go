package install

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// olmV1 installs through OLM v1. A ClusterCatalog serves the catalog, and a ClusterExtension names the version to run.
// Both stay pinned until the target has rolled out.
type olmV1 struct {
	cluster kube.Cluster
	plan    plan
	say     func(string)
}

func newOLMv1(ctx context.Context, cluster kube.Cluster, p plan, found detected, say func(string)) (installer, error) {
	_, err := kube.DryRun[kube.Header](ctx, cluster.Reader, lastingExtension(p))

	needsAccount := apierrors.IsInvalid(err) && strings.Contains(err.Error(), "spec.serviceAccount")
	if needsAccount && p.Settings.ServiceAccount == "" {
		return nil, usageErrorf("this cluster's OLM v1 installs with a ServiceAccount's rights: name one in %s with --service-account",
			p.Namespace)
	}
	if err != nil {
		return nil, err
	}

	o := olmV1{cluster: cluster, plan: p, say: say}
	if found.Installed == nil {
		return o, o.checkStops(ctx, []version.Version{p.Target})
	}
	return o, o.checkStops(ctx, found.Hops)
}

func (o olmV1) Prepare(ctx context.Context) error {
	catalog := pinnedCatalog(o.plan)
	if err := o.cluster.Writer.Apply(ctx, catalog); err != nil {
		return err
	}
	if err := o.cluster.Waiter.Until(ctx, "the catalog", func() error { return o.checkCatalog(ctx, catalog.Ref) }); err != nil {
		return err
	}

	o.say("OLM v1 serves the catalog " + o.plan.Available.CatalogImage)
	return nil
}

// checkCatalog does not trust the condition Serving alone, which stays true of the old content when a pull fails.
func (o olmV1) checkCatalog(ctx context.Context, ref kube.Ref) error {
	live, err := kube.Need[kube.Catalog](ctx, o.cluster.Reader, ref)
	if err != nil {
		return err
	}
	progress := progressOf(kube.ClusterCatalogs, live.Status.Conditions)
	if !meta.IsStatusConditionTrue(live.Status.Conditions, "Serving") {
		return progress
	}

	served := live.Status.Resolved.Image.Ref
	if o.plan.Available.IsPublished() && imageref.Digest(served) != o.plan.Available.CatalogDigest {
		return errors.Join(fmt.Errorf("OLM v1 still serves the older %s", served), progress)
	}
	return nil
}

func (o olmV1) Move(ctx context.Context, v version.Version) error {
	next, err := o.definitionsOf(ctx, v)
	if err != nil {
		return err
	}
	if o.waives(v) {
		// methodObjects may have changed during the hops before this one.
		if err := o.checkObjects(ctx, v, next); err != nil {
			return err
		}
		o.say(fmt.Sprintf("Every object fits the CRDs of %s, so OLM v1's preflight is off for this hop", v))
	}

	for _, definition := range next {
		if err := o.markForAdoption(ctx, definition.Name); err != nil {
			return err
		}
	}
	if err := o.cluster.Writer.Apply(ctx, pinnedExtension(o.plan, v, o.waives(v))); err != nil {
		return err
	}
	o.say(fmt.Sprintf("Asked OLM v1 for %s", v))

	if err := o.AwaitRunning(ctx, v); err != nil {
		return err
	}
	return o.cluster.Writer.Apply(ctx, pinnedExtension(o.plan, v, false))
}

// markForAdoption makes a CRD that exists already part of the extension's Helm release. OLM v1 refuses one that is not.
func (o olmV1) markForAdoption(ctx context.Context, crdName string) error {
	marks := kube.Fields{
		"labels":      kube.Fields{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": kube.Fields{"meta.helm.sh/release-name": o.plan.Config.Package, "meta.helm.sh/release-namespace": o.plan.Namespace},
	}
	return kube.IgnoreNotFound(o.cluster.Writer.Patch(ctx, kube.CRDs.Named("", crdName), kube.Fields{"metadata": marks}))
}

func (o olmV1) extension(ctx context.Context) (*kube.Extension, error) {
	return kube.Need[kube.Extension](ctx, o.cluster.Reader, kube.ClusterExtensions.Named("", o.plan.Config.Package))
}

func (o olmV1) AwaitRunning(ctx context.Context, v version.Version) error {
	csvName := v.CSVName(o.plan.Config.Package)

	return o.cluster.Waiter.Until(ctx, csvName, func() error {
		extension, err := o.extension(ctx)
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

// Finish shows what the catalog has deprecated, and lets OLM v1 go on by itself if that was asked for.
func (o olmV1) Finish(ctx context.Context) error {
	extension, err := o.extension(ctx)
	if err != nil {
		return err
	}
	if deprecated := meta.FindStatusCondition(extension.Status.Conditions, "Deprecated"); deprecated != nil && deprecated.Status == metav1.ConditionTrue {
		o.say("Warning: " + kube.Reason("what is installed is deprecated", deprecated.Message).Error())
	}
	return o.cluster.Writer.Apply(ctx, lastingCatalog(o.plan), lastingExtension(o.plan))
}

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
	return cluster.DeleteAll(ctx, kube.ClusterCatalogs.Everywhere().Labelled(ownLabels(cfg).String()))
}
