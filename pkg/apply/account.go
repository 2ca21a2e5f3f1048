package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// AccountOf names the ServiceAccount of the pods that o makes. It has no name if o makes none.
func AccountOf(o *Object) Ref {
	account := Ref{Kind: rbacv1.ServiceAccountKind, Namespace: o.GetNamespace()}
	for _, podSpec := range [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
		for _, field := range []string{"serviceAccountName", "serviceAccount"} {
			name, _, _ := unstructured.NestedString(o.Object, append(podSpec, field)...)
			account.Name = cmp.Or(account.Name, name)
		}
	}
	return account
}

// PermissionsOf returns the bindings among refs that name one of the accounts, and their roles if refs has those too.
func PermissionsOf(ctx context.Context, cluster client.Client, accounts, refs []Ref) ([]Ref, error) {
	var found []Ref
	for _, ref := range refs {
		isBinding := ref.Kind == "RoleBinding" || ref.Kind == "ClusterRoleBinding"
		if len(accounts) == 0 || !isBinding {
			continue
		}
		live, err := Find(ctx, cluster, ref)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", ref, err)
		}
		if live == nil || !bindsAny(live, accounts) {
			continue
		}

		found = append(found, ref)
		if role, _ := roleOf(live); slices.Contains(refs, role) {
			found = append(found, role)
		}
	}
	return found, nil
}

func bindsAny(live *Object, accounts []Ref) bool {
	var binding rbacv1.RoleBinding
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &binding) // the server has validated it

	return slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool {
		return slices.Contains(accounts, Ref{Kind: s.Kind, Namespace: cmp.Or(s.Namespace, binding.Namespace), Name: s.Name})
	})
}

// isAccess reports whether o is a ServiceAccount, or gives permissions in a namespace.
func isAccess(o *Object) bool {
	return slices.Contains([]string{rbacv1.ServiceAccountKind, "Role", "RoleBinding"}, o.GetKind())
}
