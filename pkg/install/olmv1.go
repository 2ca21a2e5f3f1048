package install

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/internal/imageref"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// These are the few fields that we use of OLM v1's types, whose module would bring its whole controller along.
type (
	catalogSpec struct {
		Source struct {
			Type  string `json:"type"`
			Image struct {
				Ref         string `json:"ref"`
				PollMinutes int    `json:"pollIntervalMinutes,omitempty"`
			} `json:"image"`
		} `json:"source"`
	}
	extensionSpec struct {
		Namespace      string                      `json:"namespace"`
		ServiceAccount corev1.LocalObjectReference `json:"serviceAccount,omitzero"`
		Source         struct {
			Type    string `json:"sourceType"`
			Catalog struct {
				Package  string               `json:"packageName"`
				Channels []string             `json:"channels"`
				Version  string               `json:"version,omitempty"`
				Selector metav1.LabelSelector `json:"selector"`
			} `json:"catalog"`
		} `json:"source"`
	}
	extension struct {
		withSpec[extensionSpec]
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
			Install    struct {
				Bundle corev1.LocalObjectReference `json:"bundle"`
			} `json:"install"`
		} `json:"status"`
	}
)

func (p *plan) clusterCatalog() object {
	var spec catalogSpec
	spec.Source.Type, spec.Source.Image.Ref, spec.Source.Image.PollMinutes = "Image", p.offer.CatalogImage, pollMinutes
	catalog := &withSpec[catalogSpec]{header{ObjectMeta: p.meta(operatorPart, "", p.Config.Package)}, spec}
	// A change to the spec is what makes OLM v1 pull before its next poll.
	if !p.automatic() && p.offer.CatalogDigest != "" {
		image := &catalog.Spec.Source.Image
		image.Ref, image.PollMinutes = imageref.Pin(image.Ref, p.offer.CatalogDigest), 0
	}
	return newObject(clusterCatalogs, catalog)
}

// clusterExtension pins a version, which is OLM v1's only form of manual approval.
func (p *plan) clusterExtension(v version.Version) object {
	name := p.Config.Package
	spec := extensionSpec{Namespace: p.Namespace, ServiceAccount: corev1.LocalObjectReference{Name: p.ServiceAccount}}
	spec.Source.Type = "Catalog"
	catalog := &spec.Source.Catalog
	catalog.Package, catalog.Channels = name, []string{p.channel.Name}
	// A community catalog may have the same package, and OLM v1 refuses to choose.
	catalog.Selector.MatchLabels = map[string]string{olmV1Group + "/metadata.name": name}
	if !p.automatic() || v != p.target {
		catalog.Version = v.Upstream().String()
	}
	extension := &withSpec[extensionSpec]{header{ObjectMeta: p.meta(operatorPart, "", name)}, spec}
	extension.Annotations = record{p.target, p.Settings}.annotation()
	return newObject(clusterExtensions, extension)
}

// olmV1Route installs through OLM v1.
type olmV1Route struct{ *installer }

func newOLMV1Route(ctx context.Context, i *installer) (route, error) {
	_, err := i.send(ctx, i.clusterExtension(i.target), metav1.DryRunAll)
	if apierrors.IsInvalid(err) && i.ServiceAccount == "" && strings.Contains(err.Error(), "spec.serviceAccount") {
		return nil, misusef("this cluster's OLM v1 installs with a ServiceAccount's rights: name one in %s with --service-account", i.Namespace)
	}
	return olmV1Route{i}, err
}

func (o olmV1Route) prepare(ctx context.Context) error {
	if err := o.apply(ctx, o.clusterCatalog()); err != nil {
		return err
	}
	err := o.await(ctx, "the catalog", func() error {
		catalog, err := need[conditioned](ctx, o.Cluster, clusterCatalogs, "", o.Config.Package)
		if err != nil || meta.IsStatusConditionTrue(catalog.Status.Conditions, "Serving") {
			return err
		}
		return progress(clusterCatalogs, catalog.Status.Conditions)
	})
	if err == nil {
		o.Say("OLM v1 serves the catalog " + o.offer.CatalogImage)
	}
	return err
}

func (olmV1Route) finish(context.Context) error { return nil }

func (o olmV1Route) move(ctx context.Context, v version.Version) error {
	if err := o.apply(ctx, o.clusterExtension(v)); err != nil {
		return err
	}
	o.Say(fmt.Sprintf("Asked OLM v1 for %s", v))
	return o.running(ctx, v)
}

func (o olmV1Route) running(ctx context.Context, v version.Version) error {
	name := v.CSVName(o.Config.Package)
	return o.await(ctx, name, func() error {
		e, err := need[extension](ctx, o.Cluster, clusterExtensions, "", o.Config.Package)
		if err != nil {
			return err
		}
		if e.Status.Install.Bundle.Name != name || !meta.IsStatusConditionTrue(e.Status.Conditions, "Installed") {
			return progress(clusterExtensions, e.Status.Conditions)
		}
		return o.operatorRolledOut(ctx, o.Config, o.Namespace)
	})
}

func progress(a api, conditions []metav1.Condition) error {
	if c := meta.FindStatusCondition(conditions, "Progressing"); c != nil {
		return errors.New(sentence("the "+a.kind+" reports "+c.Reason, c.Message))
	}
	return fmt.Errorf("OLM v1 has not picked up the %s", a.kind)
}
