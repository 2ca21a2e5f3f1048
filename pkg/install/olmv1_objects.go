package install

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// These are the few fields that we use of a ClusterCatalog's spec.
type (
	clusterCatalogSpec struct {
		Source clusterCatalogSource `json:"source"`
	}
	clusterCatalogSource struct {
		Type  string              `json:"type"`
		Image clusterCatalogImage `json:"image"`
	}
	clusterCatalogImage struct {
		Ref         string `json:"ref"`
		PollMinutes int    `json:"pollIntervalMinutes,omitempty"`
	}
)

// pinnedCatalog names the digest, because a change to the spec is what makes OLM v1 pull before its next poll.
func pinnedCatalog(p plan) kube.Object {
	if !p.Available.IsPublished() {
		return pollingCatalog(p)
	}
	return clusterCatalog(p, clusterCatalogImage{Ref: imageref.Pin(p.Available.CatalogImage, p.Available.CatalogDigest)})
}

func pollingCatalog(p plan) kube.Object {
	return clusterCatalog(p, clusterCatalogImage{Ref: p.Available.CatalogImage, PollMinutes: catalogPollMinutes})
}

// lastingCatalog is the catalog that an install leaves.
func lastingCatalog(p plan) kube.Object {
	if p.Settings.isAutomatic() {
		return pollingCatalog(p)
	}
	return pinnedCatalog(p)
}

func clusterCatalog(p plan, image clusterCatalogImage) kube.Object {
	spec := clusterCatalogSpec{Source: clusterCatalogSource{Type: "Image", Image: image}}
	return kube.WithSpec(kube.ClusterCatalogs, p.Meta(operatorComponent, "", p.Config.Package), spec)
}

// pinnedExtension names a version, which is OLM v1's only form of manual approval.
func pinnedExtension(p plan, v version.Version, waived bool) kube.Object {
	spec := extensionSpec(p)
	spec.Source.Catalog.Version = v.Upstream().String()
	if waived {
		spec.Install.Preflight.CRDUpgradeSafety.Enforcement = "None"
	}
	return clusterExtension(p, spec)
}

// lastingExtension is the extension that an install leaves.
func lastingExtension(p plan) kube.Object {
	if p.Settings.isAutomatic() {
		return clusterExtension(p, extensionSpec(p))
	}
	return pinnedExtension(p, p.Target, false)
}

func extensionSpec(p plan) kube.ExtensionSpec {
	// A community catalog may have the same package, and OLM v1 refuses to choose.
	ourCatalog := map[string]string{kube.ClusterCatalogs.Group + "/metadata.name": p.Config.Package}
	filter := kube.CatalogFilter{
		Package:  p.Config.Package,
		Channels: []string{p.Channel.Name},
		Selector: metav1.LabelSelector{MatchLabels: ourCatalog},
	}

	return kube.ExtensionSpec{
		Namespace:      p.Namespace,
		ServiceAccount: corev1.LocalObjectReference{Name: p.Settings.ServiceAccount},
		Source:         kube.ExtensionSource{Type: "Catalog", Catalog: filter},
	}
}

func clusterExtension(p plan, spec kube.ExtensionSpec) kube.Object {
	meta := p.Meta(operatorComponent, "", p.Config.Package)
	meta.Annotations = p.Record().Annotations()
	return kube.WithSpec(kube.ClusterExtensions, meta, spec)
}
