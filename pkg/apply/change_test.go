package apply

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// TestPlanOutlastsARace has somebody else write between each read and its dry run, as during a rollout.
func TestPlanOutlastsARace(t *testing.T) {
	const absent = ""
	for name, versions := range map[string][]string{
		"changed": {"1", "2", "3"},
		"created": {absent, "1"},
		"deleted": {"1", absent},
	} {
		t.Run(name, func(t *testing.T) {
			desired := &Object{}
			desired.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
			desired.SetName("settings")

			applier := Applier{Cluster: contested(versions), Now: time.Now}
			change, err := applier.Plan(t.Context(), Goal{Desired: desired, Claimed: true})
			fixture.Must(t, err)

			planned := absent
			if change.Live != nil {
				planned = change.Live.GetResourceVersion()
			}
			if last := versions[len(versions)-1]; planned != last || !change.IsNeeded() {
				t.Errorf("the plan starts from version %q, want %q; it writes: %t", planned, last, change.IsNeeded())
			}
		})
	}
}

// contested has one object, which moves to its next resource version after each read. An empty version means no object.
func contested(versions []string) client.Client {
	resource := corev1.Resource("configmaps")
	return interceptor.NewClient(nil, interceptor.Funcs{
		Get: func(_ context.Context, _ client.WithWatch, key client.ObjectKey, o client.Object, _ ...client.GetOption) error {
			read := versions[0]
			versions = versions[min(1, len(versions)-1):]
			if read == "" {
				return apierrors.NewNotFound(resource, key.Name)
			}
			o.SetName(key.Name)
			o.SetResourceVersion(read)
			return nil
		},
		Create: func(_ context.Context, _ client.WithWatch, o client.Object, _ ...client.CreateOption) error {
			if versions[0] != "" {
				return apierrors.NewAlreadyExists(resource, o.GetName())
			}
			return nil
		},
		Update: func(_ context.Context, _ client.WithWatch, o client.Object, _ ...client.UpdateOption) error {
			switch versions[0] {
			case "":
				return apierrors.NewNotFound(resource, o.GetName())
			case o.GetResourceVersion():
				return nil
			}
			return apierrors.NewConflict(resource, o.GetName(), nil)
		},
	})
}
