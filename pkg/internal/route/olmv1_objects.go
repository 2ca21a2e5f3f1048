package route

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/internal/imageref"
	"github.com/agones-operator/agones-olm/pkg/internal/kube"
	"github.com/agones-operator/agones-olm/pkg/internal/offer"
	"github.com/agones-operator/agones-olm/pkg/internal/route/plan"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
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

func clusterCatalog(p plan.Plan) kube.Object {
	image := clusterCatalogImage{Ref: p.Offer.CatalogImage, PollMinutes: catalogPollMinutes}
	// A change to the spec is what makes OLM v1 pull before its next poll.
	if !request.Automatic(p.Settings) && offer.Published(p.Offer) {
		image = clusterCatalogImage{Ref: imageref.Pin(p.Offer.CatalogImage, p.Offer.CatalogDigest)}
	}

	spec := clusterCatalogSpec{Source: clusterCatalogSource{Type: "Image", Image: image}}
	return kube.WithSpec(kube.ClusterCatalogs, p.Meta(plan.OperatorPart, "", p.Config.Package), spec)
}

func clusterExtension(p plan.Plan, v version.Version) kube.Object {
	pkg := p.Config.Package

	// A community catalog may have the same package, and OLM v1 refuses to choose.
	ourCatalog := map[string]string{kube.ClusterCatalogs.Group + "/metadata.name": pkg}
	filter := kube.CatalogFilter{
		Package:  pkg,
		Channels: []string{p.Channel.Name},
		Selector: metav1.LabelSelector{MatchLabels: ourCatalog},
	}
	// A pinned version is OLM v1's only form of manual approval.
	if !request.Automatic(p.Settings) || v != p.Target {
		filter.Version = v.Upstream().String()
	}

	meta := p.Meta(plan.OperatorPart, "", pkg)
	meta.Annotations = p.Record().Annotations()
	return kube.WithSpec(kube.ClusterExtensions, meta, kube.ExtensionSpec{
		Namespace:      p.Namespace,
		ServiceAccount: corev1.LocalObjectReference{Name: p.Settings.ServiceAccount},
		Source:         kube.ExtensionSource{Type: "Catalog", Catalog: filter},
	})
}
