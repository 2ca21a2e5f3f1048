package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// conditioned is any object that reports conditions.
type conditioned struct {
	header
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// ownResource is the operator's resource.
type ownResource struct {
	conditioned
	Spec exactValues `json:"spec"`
}

// exactValues keeps integers whole, where encoding/json would round the large ones.
type exactValues struct{ config.Values }

func (e *exactValues) UnmarshalJSON(data []byte) error {
	return kjson.UnmarshalCaseSensitivePreserveInts(data, &e.Values)
}

func (r *ownResource) failure() error {
	for _, kind := range []string{"ReleaseFailed", "Irreconcilable"} {
		if c := meta.FindStatusCondition(r.Status.Conditions, kind); c != nil && c.Status == metav1.ConditionTrue {
			return errors.New(sentence("the resource "+r.Name+" is "+kind, c.Message))
		}
	}
	return nil
}

// deployed returns the message of the Deployed condition, or "".
func (r *ownResource) deployed() string {
	if c := meta.FindStatusCondition(r.Status.Conditions, "Deployed"); c != nil && c.Status == metav1.ConditionTrue {
		return strings.TrimSpace(c.Message)
	}
	return ""
}

func (p *plan) resource() object {
	resource := operator.Resource(p.Config, p.spec)
	resource.SetName(p.Name)
	resource.SetNamespace(p.Namespace)
	return newObject(ownAPI(p.Config), resource)
}

// findResource returns the resource of that name or, given none, the one that holds the release. It may be nil.
func (c *Cluster) findResource(ctx context.Context, cfg *config.Config, namespace, name string) (*ownResource, error) {
	all, err := list[ownResource](ctx, c, ownAPI(cfg), namespace, "")
	if err != nil || len(all) == 0 {
		return nil, err
	}
	i := slices.IndexFunc(all, func(r ownResource) bool { return r.Name == name || name == "" && (len(all) == 1 || r.deployed() != "") })
	switch {
	case i < 0:
		return nil, fmt.Errorf("%s already has the %s resource %s, and a cluster can have only one: give --name %[3]s, or delete it", namespace, cfg.API.Kind, all[0].Name)
	case all[i].DeletionTimestamp != nil:
		// It may be waiting for the very operator that this install brings back.
		c.say(fmt.Sprintf("Warning: the %s resource %s is being deleted; a new one follows once it is gone", cfg.API.Kind, all[i].Name))
	}
	return &all[i], nil
}

// awaitRelease waits until the chart runs at version v, with the values that the resource has now.
func (i *installer) awaitRelease(ctx context.Context, v version.Version) error {
	cfg := i.Config
	wanted := fmt.Sprintf("%s %s", cfg.Chart.Name, v.Upstream())
	var message string
	err := i.await(ctx, "the release of "+wanted, func() error {
		resource, err := need[ownResource](ctx, i.Cluster, ownAPI(cfg), i.Namespace, i.Name)
		if err != nil {
			return err
		}
		if err := resource.failure(); err != nil {
			return err
		}
		if message = resource.deployed(); message == "" {
			return fmt.Errorf("the operator has not deployed it; see \"kubectl logs -n %s deployment/%s\"", i.Namespace, cfg.Package)
		} else if !strings.HasPrefix(message, wanted+",") {
			return fmt.Errorf("the resource still reports %q", message)
		}
		latest, err := i.latestRevision(ctx, i.Namespace, i.Name)
		if err == nil && (latest == nil || !latest.deploys(resource.Spec.Values) || strings.TrimSpace(latest.Info.Notes) != message) {
			return errors.New("the operator has not applied the new values yet")
		}
		return err
	})
	if err != nil {
		return err
	}
	i.Say("Deployed " + message)
	err = i.await(ctx, "the pods of "+wanted, func() error {
		all, err := list[appsv1.Deployment](ctx, i.Cluster, deployments, i.Namespace, "")
		for _, d := range all {
			if d.Annotations["meta.helm.sh/release-name"] == i.Name {
				err = errors.Join(err, i.rolledOut(ctx, &d))
			}
		}
		return err
	})
	if err == nil {
		i.Say("Rolled out " + wanted)
	}
	return err
}
