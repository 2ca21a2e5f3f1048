package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// profile is a set of values, with what its objects expect of a cluster.
type profile struct {
	config.Profile
	namespaces sets.Set[string]
	// kinds has the resource of each.
	kinds map[schema.GroupVersionKind]schema.GroupResource
}

func newProfile(values config.Profile, probe *chart.Probe) profile {
	p := profile{Profile: values, namespaces: sets.New[string](), kinds: map[schema.GroupVersionKind]schema.GroupResource{}}
	objects, _ := probe.Documents(values) // the operator will meet a render that fails, and say why
	rendered := []string{metav1.NamespaceNone}
	for _, o := range objects {
		p.kinds[o.GVK] = o.Resource()
		p.namespaces.Insert(o.Namespace)
		if o.GVK.Kind == kube.Namespaces.Kind {
			rendered = append(rendered, o.Name)
		}
	}
	p.namespaces.Delete(rendered...)
	return p
}

// profiles returns the example and, unless the case is an upgrade, the other profiles that this cluster can take.
func (s *chartSession) profiles(ctx context.Context) (example profile, others []profile, err error) {
	v, versionErr := version.Parse(s.to.Version)
	image, imageErr := oci.OwnFiles(s.to.Operator)
	files := operator.Chart(image, s.cfg)
	all, profilesErr := chart.Profiles(files, v, s.cfg)
	probe, probeErr := chart.NewProbe(files, v, s.cfg)
	if err := cmp.Or(versionErr, imageErr, profilesErr, probeErr); err != nil {
		return profile{}, nil, fmt.Errorf("reading the chart of %s: %w", s.to.Version, err)
	}
	if s.isUpgrade() {
		all = all[:1]
	}

	for i, each := range all {
		p := newProfile(each, probe)
		obstacle, err := s.obstacleTo(ctx, p)
		switch {
		case err != nil:
			return profile{}, nil, err
		case i == 0:
			example = p
		case obstacle != "":
			s.note("The profile %s is left out, because %s.", p.Name, obstacle)
		default:
			others = append(others, p)
		}
	}
	return example, others, nil
}

// obstacleTo says why this cluster cannot take a profile, or gives nothing.
func (s *chartSession) obstacleTo(ctx context.Context, p profile) (string, error) {
	if p.OldKubernetes || len(p.APIVersions) > 0 {
		return "it describes another cluster", nil
	}
	for kind := range p.kinds {
		if served, err := s.Reader.Discover(ctx, kind); served == nil && !isCustom(kind) {
			return fmt.Sprintf("Kubernetes %s has no %s in %s", s.kubernetes, kind.Kind, kind.GroupVersion()), err
		}
	}
	return "", nil
}

// isCustom reports whether a kind is in none of the groups that client-go knows.
func isCustom(kind schema.GroupVersionKind) bool {
	return strings.Contains(kind.Group, ".") && !scheme.Scheme.IsGroupRegistered(kind.Group)
}

// provideFor makes what a profile expects of a cluster: its namespaces, and a CRD for each kind of another operator.
func (s *chartSession) provideFor(ctx context.Context, p profile) error {
	for name := range p.namespaces {
		made, err := s.ensureNamespace(ctx, name)
		if err != nil {
			return err
		}
		if made {
			s.made = append(s.made, kube.Namespaces.Named("", name))
		}
	}
	for kind, resource := range p.kinds {
		if err := s.provideKind(ctx, kind, resource); err != nil {
			return err
		}
	}
	return nil
}

// provideKind makes a CRD that takes any object, unless the kind is served.
func (s *chartSession) provideKind(ctx context.Context, kind schema.GroupVersionKind, resource schema.GroupResource) error {
	if !isCustom(kind) {
		return nil
	}
	if served, err := s.Reader.Discover(ctx, kind); served != nil || err != nil {
		return err
	}

	anything := &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}}
	spec := apiextensionsv1.CustomResourceDefinitionSpec{
		Group:    kind.Group,
		Names:    apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: resource.Resource},
		Scope:    apiextensionsv1.NamespaceScoped,
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: kind.Version, Served: true, Storage: true, Schema: anything}},
	}
	// A group under k8s.io, such as the Gateway API's, needs this annotation.
	meta := metav1.ObjectMeta{Name: resource.String(), Annotations: map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved"}}
	definition := kube.WithSpec(kube.CRDs, meta, spec)
	// One that serves only other versions is not ours to change.
	if exists, err := s.Reader.Exists(ctx, definition.Ref); exists || err != nil {
		return err
	}
	if err := s.Writer.Apply(ctx, definition); err != nil {
		return err
	}
	s.made = append(s.made, definition.Ref)
	return s.awaitServed(ctx, kind)
}

func (c cluster) awaitServed(ctx context.Context, kind schema.GroupVersionKind) error {
	return c.Waiter.Until(ctx, "the CRD of "+kind.Kind, func() error {
		served, err := c.Reader.Discover(ctx, kind)
		if served == nil {
			return cmp.Or(err, errors.New("it is not served yet"))
		}
		return nil
	})
}

// tryProfile installs it and removes it. It does not wait for pods, since a profile's values need only render.
func (s *chartSession) tryProfile(ctx context.Context, p profile) error {
	if err := s.provideFor(ctx, p); err != nil {
		return err
	}
	if err := s.createResource(ctx, p.Values); err != nil {
		return err
	}

	err := s.awaitResource(ctx, "the release", func(resource *kube.Resource) error {
		if resource != nil && resource.Ready().Reason == "RollingOut" {
			return nil
		}
		reason := s.checkReady(ctx, resource, s.to)
		if p.Guessed && reason != nil && strings.Contains(reason.Error(), " is invalid: ") {
			s.note("The profile %s is left out, because the server refuses its guessed values: %v", p.Name, reason)
			return nil
		}
		return reason
	})
	if err != nil {
		return err
	}
	return s.remove(ctx)
}
