package bundle

import (
	"cmp"
	"maps"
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
		description := describeCRD(c, listingOf(in.Config, c))
		for _, served := range c.Served {
			description.Version = served
			owned = append(owned, description)
		}
	}
	return owned
}

// describeCRD leaves out the fields that this version of the CRD lacks. A CRD that the config does not list gets no
// resources, which fails a scorecard test and so stops the release.
func describeCRD(c crd.CRD, listing config.OwnedAPI) v1alpha1.CRDDescription {
	d := v1alpha1.CRDDescription{
		Name:        c.Name,
		Kind:        c.Kind,
		DisplayName: cmp.Or(listing.DisplayName, c.Kind),
		Description: listing.Description,
	}

	for _, r := range listing.Resources {
		d.Resources = append(d.Resources, v1alpha1.APIResourceReference{Kind: r.Kind, Version: r.Version})
	}
	for _, f := range listing.Spec {
		if c.Describes("spec." + f.Path) {
			descriptor := v1alpha1.SpecDescriptor{Path: f.Path, DisplayName: f.Title, Description: f.Description}
			d.SpecDescriptors = append(d.SpecDescriptors, descriptor)
		}
	}
	for _, f := range listing.Status {
		if c.Describes("status." + f.Path) {
			descriptor := v1alpha1.StatusDescriptor{Path: f.Path, DisplayName: f.Title, Description: f.Description}
			d.StatusDescriptors = append(d.StatusDescriptors, descriptor)
		}
	}
	return d
}

func describeOwn(in Input) v1alpha1.CRDDescription {
	api := in.Config.API
	return v1alpha1.CRDDescription{
		Name:            api.Plural + "." + api.Group,
		Version:         api.Version,
		Kind:            api.Kind,
		DisplayName:     in.Config.CSV.DisplayName,
		Description:     api.Description,
		Resources:       ownResources(in),
		SpecDescriptors: ownSpecDescriptors(in),
		StatusDescriptors: []v1alpha1.StatusDescriptor{{
			Path:         "conditions",
			DisplayName:  "Conditions",
			Description:  "State of the Helm release.",
			XDescriptors: []string{"urn:alm:descriptor:io.kubernetes.conditions"},
		}, {
			Path:        "version",
			DisplayName: "Version",
			Description: "The version of the chart that is deployed.",
		}},
	}
}

// ownResources returns the kinds that the console is to list in the resource's namespace.
func ownResources(in Input) []v1alpha1.APIResourceReference {
	var kinds []v1alpha1.APIResourceReference
	for _, o := range in.Analysis.Objects {
		kind := v1alpha1.APIResourceReference{Kind: o.GVK.Kind, Version: o.GVK.Version}
		staysThere := o.Namespace == in.Config.API.Namespace && o.Hook == ""
		if staysThere && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}

	slices.SortFunc(kinds, func(a, b v1alpha1.APIResourceReference) int { return cmp.Compare(a.Kind, b.Kind) })
	return kinds
}

func ownSpecDescriptors(in Input) []v1alpha1.SpecDescriptor {
	var descriptors []v1alpha1.SpecDescriptor
	for _, f := range operator.Fields(in.Config) {
		_, inChart := in.Analysis.Defaults.Get(f.Path)
		_, inExample := in.Config.API.Example.Get(f.Path)
		if !inChart && !inExample {
			continue
		}

		descriptor := v1alpha1.SpecDescriptor{Path: f.Path, DisplayName: f.Title, Description: f.Description}
		if widget := widgets[f.Type]; widget != "" {
			descriptor.XDescriptors = []string{widgetPrefix + widget}
		} else if strings.HasSuffix(f.Path, ".resources") {
			descriptor.XDescriptors = []string{widgetPrefix + "resourceRequirements"}
		}
		descriptors = append(descriptors, descriptor)
	}

	// Scorecard wants each key of the example described, and api.fields has no type for some, such as a list of objects.
	for _, key := range slices.Sorted(maps.Keys(in.Config.API.Example)) {
		if !slices.ContainsFunc(descriptors, func(d v1alpha1.SpecDescriptor) bool { return d.Path == key }) {
			descriptors = append(descriptors, v1alpha1.SpecDescriptor{Path: key, DisplayName: key, Description: "The chart's value " + key + "."})
		}
	}
	return descriptors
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
	for _, listing := range cfg.CSV.Owned {
		if listing.Kind == c.Kind {
			return listing
		}
	}
	if !cfg.CSV.DescribeCRDs {
		return config.OwnedAPI{}
	}

	// Nothing says what its controller makes, and scorecard asks for at least one kind.
	paragraph, _, _ := strings.Cut(c.Description(), "\n\n")
	return config.OwnedAPI{
		Description: cmp.Or(strings.Join(strings.Fields(paragraph), " "), c.Kind+" of the API group "+c.Group+"."),
		Resources:   []config.Resource{{Kind: c.Kind, Version: c.Version}},
	}
}
