package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/agones-operator/agones-olm/pkg/openshift"
)

// grantsMissing is a condition that exists only on OpenShift, while the chart's pods lack their SCCs.
const grantsMissing = "GrantsMissing"

// checkGrants tells the user how to grant what is missing. The objects go in the status, so that one short command
// applies them, and nobody who may only edit the namespace can change them.
func (i *installation) checkGrants(ctx context.Context, res *resource) error {
	capabilities := i.discovered.capabilities
	if capabilities == nil || !capabilities.APIVersions.Has(openshift.SCCResource.GroupVersion().String()) {
		return nil
	}
	release := openshift.Installation{Namespace: res.GetNamespace(), Values: res.asked.values}

	lacking, err := i.accountsWithoutSCC(ctx, release)
	if err != nil {
		return fmt.Errorf("asking who may use the SCCs: %w", err)
	}
	if len(lacking) == 0 {
		res.status.Grants = ""
		meta.RemoveStatusCondition(&res.status.Conditions, grantsMissing)
		return nil
	}

	objects, err := json.Marshal(grantList(i.Grants, release))
	if err != nil {
		return err
	}
	res.status.Grants = string(objects)

	command := fmt.Sprintf("oc get %s %s -n %s -o jsonpath='{.status.grants}' | oc apply -f -",
		strings.ToLower(i.kind().GroupKind().String()), res.GetName(), res.GetNamespace())
	i.warn(res, grantsMissing, "SCCNotGranted", fmt.Sprintf("OpenShift refuses the pods of %s. As a cluster administrator, run: %s", strings.Join(lacking, ", "), command))
	return nil
}

func (i *installation) accountsWithoutSCC(ctx context.Context, release openshift.Installation) ([]string, error) {
	var lacking []string
	for _, grant := range i.Grants.Grants {
		for _, binding := range i.Grants.Bindings(grant, release) {
			for _, account := range binding.Subjects {
				allowed, err := i.mayUse(ctx, account, grant.Name)
				if err != nil {
					return nil, err
				}
				if !allowed {
					lacking = append(lacking, account.Namespace+"/"+account.Name)
				}
			}
		}
	}
	return lacking, nil
}

func (i *installation) mayUse(ctx context.Context, account rbacv1.Subject, constraint string) (bool, error) {
	question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:   "system:serviceaccount:" + account.Namespace + ":" + account.Name,
		Groups: []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + account.Namespace},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: account.Namespace, Verb: "use", Group: openshift.SCCResource.Group, Resource: openshift.SCCResource.Resource, Name: constraint,
		},
	}}

	err := i.cluster.Create(ctx, question)
	return question.Status.Allowed, err
}

func grantList(policy openshift.Policy, release openshift.Installation) metav1.List {
	list := metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	add := func(object any) {
		text, _ := json.Marshal(object) // these types hold nothing that JSON cannot
		list.Items = append(list.Items, runtime.RawExtension{Raw: text})
	}

	for _, grant := range policy.Grants {
		add(policy.Constraint(grant))
		add(policy.Role(grant))
		for _, binding := range policy.Bindings(grant, release) {
			add(binding)
		}
	}
	return list
}
