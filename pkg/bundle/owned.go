package bundle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

const widgetPrefix = "urn:alm:descriptor:com.tectonic.ui:"

var widgets = map[string]string{"string": "text", "integer": "number", "boolean": "booleanSwitch"}

// ownedAPIs lists the operator's own API first, where the console shows it most prominently.
func ownedAPIs(in Input) []v1alpha1.CRDDescription {
	owned := []v1alpha1.CRDDescription{describeOwn(in)}
	for _, c := range in.CRDs {
		// A CRD that the config does not know gets no resources, which fails a scorecard test and so stops the release.
		api := listingOf(in.Config, c)
		d := v1alpha1.CRDDescription{Name: c.Name, Kind: c.Kind, DisplayName: cmp.Or(api.DisplayName, c.Kind), Description: api.Description}
		for _, r := range api.Resources {
			d.Resources = append(d.Resources, v1alpha1.APIResourceReference{Kind: r.Kind, Version: r.Version})
		}
		for _, f := range api.Spec {
			if c.Describes("spec." + f.Path) {
				d.SpecDescriptors = append(d.SpecDescriptors, v1alpha1.SpecDescriptor{Path: f.Path, DisplayName: f.Title, Description: f.Description})
			}
		}
		for _, f := range api.Status {
			if c.Describes("status." + f.Path) {
				d.StatusDescriptors = append(d.StatusDescriptors, v1alpha1.StatusDescriptor{Path: f.Path, DisplayName: f.Title, Description: f.Description})
			}
		}
		for _, d.Version = range c.Served {
			owned = append(owned, d)
		}
	}
	return owned
}

func describeOwn(in Input) v1alpha1.CRDDescription {
	api := in.Config.API
	d := v1alpha1.CRDDescription{
		Name: api.Plural + "." + api.Group, Version: api.Version, Kind: api.Kind, DisplayName: in.Config.CSV.DisplayName, Description: api.Description,
		StatusDescriptors: []v1alpha1.StatusDescriptor{{
			Path: "conditions", DisplayName: "Conditions", Description: "State of the Helm release.",
			XDescriptors: []string{"urn:alm:descriptor:io.kubernetes.conditions"},
		}},
	}
	for _, o := range in.Analysis.Objects {
		r := v1alpha1.APIResourceReference{Kind: o.GVK.Kind, Version: o.GVK.Version}
		// The console lists these kinds in the resource's namespace.
		if o.Namespace == api.Namespace && o.Hook == "" && !slices.Contains(d.Resources, r) {
			d.Resources = append(d.Resources, r)
		}
	}
	slices.SortFunc(d.Resources, func(a, b v1alpha1.APIResourceReference) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, f := range operator.Fields(in.Config) {
		if _, inChart := in.Analysis.Defaults.Get(f.Path); !inChart {
			continue
		}
		descriptor := v1alpha1.SpecDescriptor{Path: f.Path, DisplayName: f.Title, Description: f.Description}
		if widget := widgets[f.Type]; widget != "" {
			descriptor.XDescriptors = []string{widgetPrefix + widget}
		} else if strings.HasSuffix(f.Path, ".resources") {
			descriptor.XDescriptors = []string{widgetPrefix + "resourceRequirements"}
		}
		d.SpecDescriptors = append(d.SpecDescriptors, descriptor)
	}
	return d
}

// examples starts with the operator's own resource.
func examples(in Input) []*unstructured.Unstructured {
	all := []*unstructured.Unstructured{operator.Resource(in.Config, in.Config.API.Example)}
	for _, c := range in.CRDs {
		if spec := listingOf(in.Config, c).Example; spec != nil {
			example := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
			example.SetAPIVersion(c.Group + "/" + c.Version)
			example.SetKind(c.Kind)
			example.SetName("example")
			all = append(all, example)
		}
	}
	return all
}

func listingOf(cfg *config.Config, c crd.CRD) config.OwnedAPI {
	if i := slices.IndexFunc(cfg.CSV.Owned, func(api config.OwnedAPI) bool { return api.Kind == c.Kind }); i >= 0 {
		return cfg.CSV.Owned[i]
	}
	return config.OwnedAPI{}
}
