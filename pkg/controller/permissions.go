package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// permissions finds out whether the operator may see objects through their whole life. A dry run shows only that it may
// make them, and what it could not delete would hold up the resource's removal for ever.
type permissions struct {
	cluster client.Client
	ask     question
	// held is the set of verbs on resources that have been granted throughout the cluster.
	held sync.Map
}

// check names every right that is lacking.
func (r *permissions) check(ctx context.Context, objects []*apply.Object) error {
	var lacking []string
	for _, o := range objects {
		lack, err := r.lackFor(ctx, o)
		if err != nil {
			return fmt.Errorf("asking for the operator's permissions over %s: %w", apply.RefOf(o), err)
		}
		if lack != "" && !slices.Contains(lacking, lack) {
			lacking = append(lacking, lack)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	return fmt.Errorf("this spec needs rights that the operator lacks: %s. "+
		"Take out the values that need them, or add those to profiles in the config that builds the operator", strings.Join(lacking, "; "))
}

func (r *permissions) lackFor(ctx context.Context, o *apply.Object) (string, error) {
	kind := o.GroupVersionKind()
	mapping, err := r.cluster.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return "", nil // the dry run names the missing kind
	}
	if err != nil {
		return "", err
	}

	resource := mapping.Resource.GroupResource()
	var verbs []string
	for _, verb := range []string{"create", "delete", "get", "update"} {
		allowed, err := r.allows(ctx, authorizationv1.ResourceAttributes{Verb: verb, Group: resource.Group, Resource: resource.Resource}, o)
		if err != nil {
			return "", err
		}
		if !allowed {
			verbs = append(verbs, verb)
		}
	}
	if len(verbs) == 0 {
		return "", nil
	}
	return strings.Join(verbs, ", ") + " on " + resource.String(), nil
}

// allows also accepts a right that an administrator has granted for that one object.
func (r *permissions) allows(ctx context.Context, everywhere authorizationv1.ResourceAttributes, o *apply.Object) (bool, error) {
	if _, held := r.held.Load(everywhere); held {
		return true, nil
	}
	allowed, err := r.ask(ctx, everywhere)
	if err != nil {
		return false, err
	}
	if allowed {
		r.held.Store(everywhere, nil)
		return true, nil
	}

	here := everywhere
	here.Namespace, here.Name = o.GetNamespace(), o.GetName()
	return r.ask(ctx, here)
}

// question asks whether the operator has a permission.
type question func(context.Context, authorizationv1.ResourceAttributes) (bool, error)

func askAsSelf(cluster client.Client) question {
	return func(ctx context.Context, right authorizationv1.ResourceAttributes) (bool, error) {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &right}}
		err := cluster.Create(ctx, review)
		return review.Status.Allowed, err
	}
}
