package trial

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/pkg/kube"
)

// userObject is an object of one of the bundle's CRDs, which no upgrade or removal may harm.
type userObject struct {
	kube.Ref
	uid     types.UID
	written *unstructured.Unstructured
}

// locate finds an object's API, and gives it the namespace if its kind has one. It reports false for a kind that is not served.
func (c cluster) locate(ctx context.Context, o *unstructured.Unstructured, namespace string) (kube.API, bool, error) {
	kind := o.GroupVersionKind()
	resource, err := c.Reader.Discover(ctx, kind)
	if resource == nil {
		return kube.API{}, false, err
	}
	if !resource.Namespaced {
		namespace = ""
	}
	o.SetNamespace(namespace)
	return kube.NewAPI(kind.Group, kind.Version, resource.Name, kind.Kind), true, nil
}

// createObjects takes the CSV's examples, other than those of one kind. An example is often no more than a sketch,
// so one that the server refuses is left out.
func (s *session) createObjects(ctx context.Context, namespace, otherThan string) error {
	examples, err := s.from.examples()
	if err != nil {
		return err
	}

	for _, example := range examples {
		api, served, err := s.locate(ctx, example, namespace)
		if err != nil {
			return err
		}
		if !served || api.Kind == otherThan || s.from.crds[api.GroupResource().String()] == nil {
			continue
		}

		created, err := s.Writer.Create(ctx, api, example)
		if err != nil {
			s.note("An example is left out: %v", err)
			continue
		}
		s.objects = append(s.objects, userObject{Ref: api.RefOf(created), uid: created.GetUID(), written: example})
	}
	return nil
}

// checkObjectsStay is nil if none has been deleted or replaced.
func (s *session) checkObjectsStay(ctx context.Context) error {
	for _, o := range s.objects {
		live, err := kube.Get[kube.Header](ctx, s.Reader, o.Ref)
		if err != nil {
			return fmt.Errorf("reading %s: %w", o.Ref, err)
		}
		if live == nil || live.UID != o.uid || live.DeletionTimestamp != nil {
			return fmt.Errorf("%s is lost", o.Ref)
		}
	}
	return nil
}

// checkObjectsFit tries each as a new object, because in an update the server lets a field stay wrong.
func (s *session) checkObjectsFit(ctx context.Context) error {
	if err := s.checkObjectsStay(ctx); err != nil {
		return err
	}
	for _, o := range s.objects {
		// The server validates before it finds the name taken.
		_, err := s.Writer.Create(ctx, o.API, o.written, metav1.DryRunAll)
		if apierrors.IsInvalid(err) {
			return fmt.Errorf("the new CRD refuses an object that exists: %w", err)
		}
	}
	return nil
}
