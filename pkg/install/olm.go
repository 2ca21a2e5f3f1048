package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// olm installs through OLM v0. A CatalogSource serves the catalog, and a Subscription follows one of its channels.
// For each hop OLM makes an InstallPlan; once that is approved, it creates the version's CSV, and from that the Deployment.
type olm struct {
	cluster kube.Cluster
	plan    plan
	say     func(string)

	options podOptions
	// installed is nil in a first install.
	installed *version.Version
	upgrading bool
	// hasGroup is true if the namespace has an OperatorGroup, since a second one would break every operator in it.
	hasGroup bool
	// hadPullSecrets is true if the earlier install put some on the operator's ServiceAccount.
	hadPullSecrets bool
}

func newOLM(ctx context.Context, cluster kube.Cluster, p plan, found detected, say func(string)) (installer, error) {
	hasGroup, err := hasOperatorGroup(ctx, cluster.Reader, p.Namespace)
	if err != nil {
		return nil, err
	}
	options, err := newPodOptions(p)
	if err != nil {
		return nil, err
	}

	return olm{
		cluster:        cluster,
		plan:           p,
		say:            say,
		options:        options,
		installed:      found.Installed,
		upgrading:      len(found.Hops) > 0,
		hasGroup:       hasGroup,
		hadPullSecrets: len(found.Earlier.PullSecrets) > 0,
	}, nil
}

// hasOperatorGroup refuses a namespace whose groups would keep the operator from being installed.
func hasOperatorGroup(ctx context.Context, cluster kube.Reader, namespace string) (bool, error) {
	groups, err := kube.List[operatorsv1.OperatorGroup](ctx, cluster, kube.OperatorGroups.In(namespace))
	if err != nil || len(groups) == 0 {
		return false, err
	}
	if len(groups) > 1 {
		return false, fmt.Errorf("the namespace %s has %d OperatorGroups, and OLM installs nothing until there is one", namespace, len(groups))
	}

	targets := groups[0].Spec.TargetNamespaces
	if len(targets) > 0 && !slices.Equal(targets, []string{namespace}) {
		return false, fmt.Errorf("the OperatorGroup %s/%s targets %s, but the operator supports only its own namespace or all: "+
			"choose another --namespace", namespace, groups[0].Name, strings.Join(targets, ", "))
	}
	return true, nil
}

func (o olm) Prepare(ctx context.Context) error {
	if !o.hasGroup {
		if err := o.cluster.Writer.Apply(ctx, operatorGroup(o.plan)); err != nil {
			return err
		}
	}
	if err := o.serveCatalog(ctx); err != nil {
		return err
	}

	approval := o.plan.Settings.Approval
	if o.upgrading {
		approval = v1alpha1.ApprovalManual // OLM alone would not wait between hops
	}
	if err := o.subscribe(ctx, approval); err != nil {
		return err
	}
	o.say("Subscribed to channel " + o.plan.Channel.Name)

	return o.withdrawStrayPlan(ctx)
}

func (o olm) Move(ctx context.Context, v version.Version) error {
	isInstalled := o.installed != nil && *o.installed == v
	if !isInstalled {
		if err := o.approve(ctx, v); err != nil {
			return err
		}
	}
	return o.AwaitRunning(ctx, v)
}

// Finish gives the Subscription the approval that was asked for.
func (o olm) Finish(ctx context.Context) error {
	return o.subscribe(ctx, o.plan.Settings.Approval)
}

func (o olm) subscribe(ctx context.Context, approval v1alpha1.Approval) error {
	return o.cluster.Writer.Apply(ctx, subscriptionObject(o.plan, o.options, approval))
}

func (o olm) serveCatalog(ctx context.Context) error {
	source := catalogSource(o.plan)
	itsPods := kube.Pods.In(source.Namespace).Labelled("olm.catalogSource=" + source.Name)

	// OLM would notice a newer catalog only at its next poll. A new pod pulls it at once.
	stale, err := o.servesOlderCatalog(ctx, source.Ref)
	if err != nil {
		return err
	}
	if stale {
		if err := o.cluster.DeleteAll(ctx, itsPods); err != nil {
			return err
		}
	}

	if err := o.cluster.Writer.Apply(ctx, source); err != nil {
		return explainExtraction(err)
	}
	err = o.cluster.Waiter.Until(ctx, "the catalog", func() error {
		return o.checkCatalog(ctx, source.Ref, itsPods)
	})
	if err != nil {
		return err
	}

	o.say("OLM serves the catalog " + o.plan.Available.CatalogImage)
	return nil
}

// explainExtraction says what to do where OLM is too old to serve a catalog with its own opm.
func explainExtraction(err error) error {
	if !strings.Contains(err.Error(), "extractContent") {
		return err
	}
	return fmt.Errorf("%w\nBefore OLM 0.33 the catalog must serve itself: give --registry, and if that does not help, "+
		"release with --catalog-base builtin", err)
}

func (o olm) servesOlderCatalog(ctx context.Context, source kube.Ref) (bool, error) {
	before, err := kube.Get[kube.Header](ctx, o.cluster.Reader, source)
	if err != nil || before == nil {
		return false, err
	}

	changed := before.Annotations[digestAnnotation] != o.plan.Available.CatalogDigest
	// A project does not know the catalog's digest, so any upgrade may need a newer one.
	mayHaveChanged := !o.plan.Available.IsPublished() && o.upgrading
	return changed || mayHaveChanged, nil
}

func (o olm) checkCatalog(ctx context.Context, ref kube.Ref, itsPods kube.Query) error {
	source, err := kube.Need[v1alpha1.CatalogSource](ctx, o.cluster.Reader, ref)
	if err != nil {
		return err
	}

	connection := source.Status.GRPCConnectionState
	if connection != nil && connection.LastObservedState == "READY" {
		return nil
	}
	unconnected := kube.Reason("OLM has no connection to "+o.plan.Available.CatalogImage, source.Status.Message)
	return errors.Join(unconnected, o.cluster.Reader.CheckPods(ctx, itsPods))
}
