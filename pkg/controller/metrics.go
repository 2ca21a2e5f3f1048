package controller

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Prometheus keeps the label "namespace" for the operator's own.
var resourceLabels = []string{"resource_namespace", "resource"}

var (
	registered = promauto.With(metrics.Registry)

	readiness = registered.NewGaugeVec(prometheus.GaugeOpts{
		Name: "agones_olm_resource_ready",
		Help: "1 if the resource's condition Ready is True, and else 0.",
	}, resourceLabels)
	expiry = registered.NewGaugeVec(prometheus.GaugeOpts{
		Name: "agones_olm_certificate_expiry_timestamp_seconds",
		Help: "When the first of the resource's generated certificates expires.",
	}, resourceLabels)
	renders = registered.NewCounterVec(prometheus.CounterOpts{
		Name: "agones_olm_renders_total",
		Help: "Renders of the chart.",
	}, resourceLabels)
	repairs = registered.NewCounterVec(prometheus.CounterOpts{
		Name: "agones_olm_drift_repairs_total",
		Help: "Objects that were restored after somebody changed or deleted them.",
	}, resourceLabels)
)

func labelsOf(resource types.NamespacedName) prometheus.Labels {
	return prometheus.Labels{resourceLabels[0]: resource.Namespace, resourceLabels[1]: resource.Name}
}

func observeReady(resource types.NamespacedName, isReady bool) {
	value := 0.0
	if isReady {
		value = 1
	}
	readiness.With(labelsOf(resource)).Set(value)
}

func observeExpiry(resource types.NamespacedName, first time.Time) {
	if first.IsZero() {
		expiry.Delete(labelsOf(resource))
		return
	}
	expiry.With(labelsOf(resource)).Set(float64(first.Unix()))
}

func forgetMetrics(resource types.NamespacedName) {
	for _, vector := range []*prometheus.MetricVec{readiness.MetricVec, expiry.MetricVec, renders.MetricVec, repairs.MetricVec} {
		vector.Delete(labelsOf(resource))
	}
}
