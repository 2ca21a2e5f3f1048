package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// workload is one of the chart's own kinds, and how many objects the cluster has of it.
type workload struct {
	api
	count int
}

func (u *uninstaller) findWorkloads(ctx context.Context) (found []workload, err error) {
	if len(u.Config.Install.CRDs) == 0 && len(u.Config.CSV.Owned) > 0 {
		return nil, errors.New("the config has no install.crds, so there is no telling which objects would be lost")
	}
	for _, name := range u.Config.Install.CRDs {
		plural, groupName, _ := strings.Cut(name, ".")
		var group metav1.APIGroup
		if err := u.read(ctx, "/apis/"+groupName, &group); err != nil {
			return nil, err
		}
		for _, v := range group.Versions {
			a := newAPI(groupName, v.Version, plural, plural)
			if served, err := u.serves(ctx, a); err != nil {
				return nil, err
			} else if served {
				objects, err := list[header](ctx, u.Cluster, a, "", "")
				if err != nil {
					return nil, err
				}
				found = append(found, workload{a, len(objects)})
				break
			}
		}
	}
	return found, nil
}

// removeWorkloads comes after the release, so that no controller makes new objects and no webhook is in the way.
// It therefore takes off that controller's finalizers itself; Kubernetes collects the pods.
func (u *uninstaller) removeWorkloads(ctx context.Context) error {
	if u.Confirm == nil {
		return nil
	}
	for _, w := range u.workloads {
		err := u.await(ctx, "the "+w.Resource+" to go", func() error {
			left, err := list[header](ctx, u.Cluster, w.api, "", "")
			if err != nil || len(left) == 0 {
				return err
			}
			for _, object := range left {
				if err := u.release(ctx, w.api, object); err != nil && !apierrors.IsNotFound(err) {
					return err
				}
			}
			return errors.New(sentence(fmt.Sprintf("%d are left, such as %s/%s", len(left), left[0].Namespace, left[0].Name), strings.Join(left[0].Finalizers, ", ")))
		})
		if err != nil {
			return err
		}
		if w.count > 0 {
			u.say(fmt.Sprintf("Deleted the %s (%d)", w.Resource, w.count))
		}
	}
	return nil
}

// release deletes an object, and leaves it only the finalizers of other controllers.
func (u *uninstaller) release(ctx context.Context, a api, object header) error {
	foreign := slices.DeleteFunc(slices.Clone(object.Finalizers), func(finalizer string) bool {
		domain, _, _ := strings.Cut(finalizer, "/")
		return domain == a.Group
	})
	if len(foreign) < len(object.Finalizers) {
		change := map[string]any{"metadata": map[string]any{"finalizers": foreign, "resourceVersion": object.ResourceVersion}}
		if err := u.patch(ctx, a, object.Namespace, object.Name, "", change); err != nil {
			return err
		}
	}
	return u.delete(ctx, a, object.Namespace, object.Name)
}

func (u *uninstaller) removeDefinitions(ctx context.Context) error {
	if u.Confirm == nil {
		return nil
	}
	names := append(slices.Clone(u.Config.Install.CRDs), ownAPI(u.Config).GroupResource().String())
	for _, name := range names {
		if err := u.delete(ctx, definitions, "", name); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := u.awaitGone(ctx, definitions, "", name); err != nil {
			return err
		}
	}
	u.say("Deleted the CRDs")
	return nil
}
