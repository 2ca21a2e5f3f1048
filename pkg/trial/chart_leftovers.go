package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/guard"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// checkLeftovers looks through every kind, and so does not rely on the operator's own inventory.
// What stays by design is left for cleanUp.
func (s *chartSession) checkLeftovers(ctx context.Context) error {
	apis, err := s.deletableAPIs()
	if err != nil {
		return err
	}

	var left []string
	for _, api := range apis {
		found, err := s.Reader.Headers(ctx, api, s.chartSelector())
		if err != nil {
			return fmt.Errorf("listing %s: %w", api.GroupResource(), err)
		}
		for _, o := range found {
			// Kubernetes copies labels to objects of its own, such as Endpoints.
			if _, isMade := apply.ReleaseOf(&o); !isMade || o.DeletionTimestamp != nil {
				continue
			}
			if !s.mayStay(o) {
				left = append(left, api.RefOf(&o).String())
			}
			s.made = append(s.made, api.RefOf(&o))
		}
	}

	revisions, err := s.storedRevisions(ctx)
	if err != nil {
		return err
	}
	for _, secret := range revisions {
		left = append(left, kube.Secrets.RefOf(&secret).String())
	}
	if len(left) > 0 {
		return fmt.Errorf("the release has left %s", strings.Join(left, ", "))
	}

	// The policy guards the users' objects for as long as there are any.
	s.made = append(s.made, kube.AdmissionPolicies.Named("", s.cfg.Package), kube.AdmissionBindings.Named("", s.cfg.Package))
	return nil
}

// mayStay is true of what Helm would leave, what the garbage collector will take, and the accounts of users' pods.
func (s *chartSession) mayStay(o kube.Header) bool {
	servesUsers := o.Labels[guard.KeptLabel] != "" && len(s.objects) > 0
	return apply.IsKept(&o) || o.Annotations["helm.sh/hook"] != "" || len(o.OwnerReferences) > 0 || servesUsers
}

func (c cluster) deletableAPIs() ([]kube.API, error) {
	// An API that the chart served may not be forgotten yet.
	lists, err := c.clients.Discovery().ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}

	var apis []kube.API
	for _, list := range lists {
		group, _ := schema.ParseGroupVersion(list.GroupVersion) // the client has parsed it before
		for _, resource := range list.APIResources {
			api := kube.NewAPI(group.Group, group.Version, resource.Name, resource.Kind)
			// The operator cannot write CRDs, and they are megabytes to list.
			if api != kube.CRDs && slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "delete") {
				apis = append(apis, api)
			}
		}
	}
	return apis, nil
}
