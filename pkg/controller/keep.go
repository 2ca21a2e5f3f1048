package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// A chart may make objects for its users' pods, as Agones makes the account of each game server's SDK. A pod's token dies
// with its account, and no new account of that name revives it. So such objects stay while their namespace is in use,
// which is while it has objects of the chart's CRDs.

// prune deletes obsolete objects, and returns those that the release still has to look after.
// known are the release's objects in every revision that may be live, and wanted names those of the newest.
func (i *installation) prune(ctx context.Context, res *resource, obsolete, wanted []apply.Ref, known []*apply.Object) ([]apply.Ref, error) {
	kept, err := i.keepWhatIsNeeded(ctx, res, obsolete, wanted, known)
	if err != nil {
		return nil, err
	}
	left, err := i.applier.Prune(ctx, without(obsolete, kept))
	return union(kept, left), err
}

// keepWhatIsNeeded returns the obsolete objects that must stay, and has a condition say so.
func (i *installation) keepWhatIsNeeded(ctx context.Context, res *resource, obsolete, wanted []apply.Ref, known []*apply.Object) ([]apply.Ref, error) {
	isDropped := func(namespace string) bool {
		return namespace != i.owner.Release.Namespace && !hasNamespace(wanted, namespace)
	}
	kept, reasons, err := i.stillNeeded(ctx, obsolete, func(ref apply.Ref) bool {
		return isDropped(ref.Namespace) || isUsersAccount(ref, known)
	})
	if err != nil {
		return nil, err
	}

	message := ""
	if len(kept) > 0 {
		message = fmt.Sprintf("the spec no longer asks for these, and they stay while %s: %s", strings.Join(reasons, " and "), listed(kept))
	}
	i.warn(res, objectsKept, "InUse", message)
	return kept, nil
}

// leaveAccounts lets the users' accounts outlive the release, with their permissions, and returns what else is to go.
func (i *installation) leaveAccounts(ctx context.Context, made []apply.Ref, known []*apply.Object) ([]apply.Ref, error) {
	kept, _, err := i.stillNeeded(ctx, made, func(ref apply.Ref) bool { return isUsersAccount(ref, known) })
	if err != nil {
		return nil, err
	}
	return without(made, kept), i.applier.Leave(ctx, kept)
}

// stillNeeded returns those of refs that serve a namespace which is in use, with their permissions, and says why.
func (i *installation) stillNeeded(ctx context.Context, refs []apply.Ref, serves func(apply.Ref) bool) (needed []apply.Ref, reasons []string, err error) {
	users := map[string]string{}
	for _, ref := range refs {
		if ref.Namespace == "" || !serves(ref) {
			continue
		}
		if _, asked := users[ref.Namespace]; !asked {
			users[ref.Namespace], err = i.crdInUse(ctx, ref.Namespace)
			if err != nil {
				return nil, nil, err
			}
		}
		if users[ref.Namespace] == "" {
			continue
		}

		live, err := apply.Find(ctx, i.cluster, ref)
		if err != nil {
			return nil, nil, err
		}
		if live != nil && i.owner.Owns(live) && !apply.IsHook(live) {
			needed = append(needed, ref)
			reasons = append(reasons, fmt.Sprintf("the namespace %s has %s", ref.Namespace, users[ref.Namespace]))
		}
	}

	permissions, err := apply.PermissionsOf(ctx, i.cluster, needed, refs)
	slices.Sort(reasons)
	return union(needed, permissions), slices.Compact(reasons), err
}

// crdInUse names one of the chart's CRDs that has an object in a namespace, or anywhere if none is named.
func (e environment) crdInUse(ctx context.Context, namespace string) (string, error) {
	for _, crd := range e.Chart.Settings.CRDs {
		mapping, err := e.cluster.RESTMapper().RESTMapping(schema.GroupKind{Group: crd.Group, Kind: crd.Kind})
		if meta.IsNoMatchError(err) {
			continue
		}
		if err != nil {
			return "", err
		}
		if namespace != "" && mapping.Scope.Name() != meta.RESTScopeNameNamespace {
			continue
		}

		found, err := apply.ListMetadata(ctx, e.cluster, mapping.GroupVersionKind, client.InNamespace(namespace), client.Limit(1))
		if client.IgnoreNotFound(err) != nil {
			return "", fmt.Errorf("looking for %s: %w", crd.Name, err)
		}
		if len(found) > 0 {
			return crd.Name, nil
		}
	}
	return "", nil
}

// isUsersAccount finds a ServiceAccount that none of the release's own pods runs as.
func isUsersAccount(ref apply.Ref, known []*apply.Object) bool {
	return ref.Kind == "ServiceAccount" && !slices.ContainsFunc(known, func(o *apply.Object) bool { return apply.AccountOf(o) == ref })
}

func hasNamespace(refs []apply.Ref, namespace string) bool {
	return slices.ContainsFunc(refs, func(ref apply.Ref) bool { return ref.Namespace == namespace })
}

func listed(refs []apply.Ref) string {
	var names []string
	for _, ref := range refs {
		names = append(names, ref.String())
	}
	return strings.Join(names, ", ")
}
