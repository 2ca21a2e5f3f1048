package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// Removal is what the user asked of Uninstall.
type Removal struct {
	Config    *config.Config
	Namespace string
	// Confirm is nil unless the CRDs and all their objects are to go too. It is told what would be lost.
	Confirm func(loss string) error
}

// uninstaller is one run of Uninstall.
type uninstaller struct {
	*Cluster
	Removal
	*state
	// resources are those that the operator watches.
	resources []ownResource
	workloads []workload
}

// Uninstall removes the release while its operator still runs, and then the operator. It reports whether it found any
// of them. A run that stopped half way is finished by the next.
func (c *Cluster) Uninstall(ctx context.Context, r Removal) (found bool, err error) {
	r.Namespace = cmp.Or(r.Namespace, r.Config.API.Namespace)
	u := &uninstaller{Cluster: c, Removal: r}
	if u.state, err = c.inspect(ctx, r.Config, r.Namespace); err != nil {
		return false, err
	}
	for _, phase := range []func(context.Context) error{
		u.findResources, u.weighLoss, u.disarm, u.removeReleases, u.removeWorkloads, u.removeOperator, u.removeDefinitions,
	} {
		if err := phase(ctx); err != nil {
			return false, err
		}
	}
	return u.route != "" || len(u.resources) > 0 || r.Confirm != nil && len(u.workloads) > 0, nil
}

func (u *uninstaller) findResources(ctx context.Context) error {
	all, err := list[ownResource](ctx, u.Cluster, ownAPI(u.Config), "", "")
	global := u.operator != nil && variable(u.operator, watchVariable).ValueFrom == nil && variable(u.operator, watchVariable).Value == ""
	running := u.operator != nil && *cmp.Or(u.operator.Spec.Replicas, new(int32(1))) > 0
	for _, r := range all {
		watched, held := global || r.Namespace == u.Namespace, len(r.Finalizers) > 0
		switch {
		case held && !running:
			return fmt.Errorf("only the operator can remove the release of %s/%s, and it is not running. Bring it back with install, then uninstall", r.Namespace, r.Name)
		case held && !watched:
			return fmt.Errorf("only the operator can remove the release of %s/%s, and it does not watch that namespace. Run install --global, then uninstall", r.Namespace, r.Name)
		case watched:
			u.resources = append(u.resources, r)
		}
	}
	return err
}

func (u *uninstaller) weighLoss(ctx context.Context) (err error) {
	if u.Confirm == nil && u.route != OLMv1 {
		return nil
	}
	if u.workloads, err = u.findWorkloads(ctx); err != nil {
		return err
	}
	var counts []string
	for _, w := range u.workloads {
		if w.count > 0 {
			counts = append(counts, fmt.Sprintf("%s (%d)", w.Resource, w.count))
		}
	}
	switch loss := strings.Join(counts, ", "); {
	case u.Confirm != nil && loss == "":
		return u.Confirm("the CRDs, which have no objects")
	case u.Confirm != nil:
		return u.Confirm("the CRDs and, in every namespace, their objects: " + loss)
	case loss != "":
		return fmt.Errorf("OLM v1 deletes the CRDs with the operator, and with them these objects: %s. Nothing was removed; to lose them, give --delete-game-servers", loss)
	}
	return nil
}

func (u *uninstaller) removeReleases(ctx context.Context) error {
	own := ownAPI(u.Config)
	for _, r := range u.resources {
		if err := u.delete(ctx, own, r.Namespace, r.Name); err != nil {
			return err
		}
		if err := u.awaitGone(ctx, own, r.Namespace, r.Name); err != nil {
			return errors.Join(err, u.operatorRolledOut(ctx, u.Config, u.Namespace))
		}
		u.say(fmt.Sprintf("Removed %s %s/%s and its release", own.kind, r.Namespace, r.Name))
	}
	return nil
}

// removeOperator clears up after every route, since a run that stopped half way may have removed what names the route.
func (u *uninstaller) removeOperator(ctx context.Context) error {
	cfg := u.Config
	if u.route == OLM || u.route == OLMv1 {
		if err := u.delete(ctx, u.root.api, u.root.namespace, u.root.name); err != nil {
			return err
		}
		if err := u.awaitGone(ctx, u.root.api, u.root.namespace, u.root.name); err != nil {
			return err
		}
	}
	if err := errors.Join(u.leaveOLM(ctx), u.deleteAll(ctx, clusterCatalogs, "", ours(cfg).String(), nil)); err != nil {
		return err
	}
	if err := u.delete(ctx, deployments, u.Namespace, cfg.Package); err != nil {
		return err
	}
	if err := u.awaitGone(ctx, deployments, u.Namespace, cfg.Package); err != nil {
		return err
	}
	err := errors.Join(u.prune(ctx, ours(cfg), u.Namespace, nil), u.delete(ctx, leases, u.Namespace, cfg.Package),
		u.delete(ctx, clusterRoles, "", operator.MetricsReader(cfg).Name)) // OLM leaves a bundle's own ClusterRoles behind
	if err != nil {
		return err
	}
	if u.route != "" {
		u.say("Removed the operator")
	}
	return nil
}

func (u *uninstaller) leaveOLM(ctx context.Context) error {
	cfg := u.Config
	// A plan that is still being carried out can bring a CSV back.
	err := u.await(ctx, "OLM to remove the operator", func() error {
		all, err := u.packageCSVs(ctx, cfg.Package, u.Namespace)
		for _, csv := range all {
			err = errors.Join(err, fmt.Errorf("%s is still there", csv.Name), u.delete(ctx, csvs, u.Namespace, csv.Name))
		}
		return err
	})
	if err == nil {
		err = u.deleteAll(ctx, catalogSources, u.Namespace, labels.FormatLabels(catalogMeta(cfg, u.Namespace).Labels), nil)
	}
	if err != nil {
		return err
	}
	// Operators that came later rely on our OperatorGroup.
	others, err := list[header](ctx, u.Cluster, csvs, u.Namespace, "!olm.copiedFrom")
	subscribed, subscribedErr := list[header](ctx, u.Cluster, subscriptions, u.Namespace, "")
	if err := errors.Join(err, subscribedErr); err != nil || len(slices.Concat(others, subscribed)) > 0 {
		return err
	}
	return u.deleteAll(ctx, operatorGroups, u.Namespace, ours(cfg).String(), nil)
}

func (c *Cluster) awaitGone(ctx context.Context, a api, namespace, name string) error {
	return c.await(ctx, object{api: a, namespace: namespace, name: name}.String()+" to go", func() error {
		left, err := get[ownResource](ctx, c, a, namespace, name)
		if err != nil || left == nil {
			return err
		}
		return errors.Join(errors.New(sentence("it is still there", strings.Join(left.Finalizers, ", "))), left.failure())
	})
}
