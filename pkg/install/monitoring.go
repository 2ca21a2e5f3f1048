package install

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// These are the few fields that we use of the Prometheus Operator's types.
type (
	monitorSpec struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []monitorEndpoint    `json:"endpoints"`
	}
	monitorEndpoint struct {
		Port          string `json:"port"`
		Scheme        string `json:"scheme"`
		Authorization struct {
			Credentials corev1.SecretKeySelector `json:"credentials"`
		} `json:"authorization"`
		TLS struct {
			SkipVerify bool `json:"insecureSkipVerify"`
		} `json:"tlsConfig"`
	}
	ruleSpec struct {
		Groups []ruleGroup `json:"groups"`
	}
	ruleGroup struct {
		Name  string  `json:"name"`
		Rules []alert `json:"rules"`
	}
	alert struct {
		Alert       string            `json:"alert"`
		Expr        string            `json:"expr"`
		For         string            `json:"for"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	}
)

// Monitoring returns the objects of --monitoring, with the Prometheus Operator's kinds first.
func (p plan) Monitoring() []kube.Object {
	if !isOn(p.Settings.Monitoring) {
		return nil
	}

	// Every object here is named after the Service.
	service := operator.MetricsService(p.Config)
	name := service.Name
	namespaced := p.Meta(monitoringComponent, p.Namespace, name)
	clusterWide := p.Meta(monitoringComponent, "", name)

	endpoint := monitorEndpoint{Port: service.Spec.Ports[0].Name, Scheme: "https"}
	endpoint.Authorization.Credentials.Name = name
	endpoint.Authorization.Credentials.Key = corev1.ServiceAccountTokenKey
	endpoint.TLS.SkipVerify = true // the operator makes itself a new certificate at each start
	monitor := monitorSpec{
		Selector:  metav1.LabelSelector{MatchLabels: service.Labels},
		Endpoints: []monitorEndpoint{endpoint},
	}

	rules := ruleSpec{Groups: []ruleGroup{{Name: p.Config.Package, Rules: p.alerts(name)}}}

	// Prometheus gets a token that is good only for the metrics: OpenShift does not let it send its own.
	token := &corev1.Secret{ObjectMeta: namespaced, Type: corev1.SecretTypeServiceAccountToken}
	token.Annotations = map[string]string{corev1.ServiceAccountNameKey: name}
	readerRole := kube.ClusterRoles.Named("", operator.MetricsReader(p.Config).Name)

	return []kube.Object{
		kube.WithSpec(kube.ServiceMonitors, namespaced, monitor),
		kube.WithSpec(kube.PrometheusRules, namespaced, rules),
		kube.NewObject(kube.ServiceAccounts, &corev1.ServiceAccount{ObjectMeta: namespaced}),
		kube.NewObject(kube.Secrets, token),
		kube.Binding(clusterWide, readerRole, p.Namespace, name),
	}
}

func (p plan) alerts(service string) []alert {
	target := fmt.Sprintf("{namespace=%q,service=%q}", p.Namespace, service)
	warning := map[string]string{"severity": "warning"}

	return []alert{{
		Alert:       p.Config.API.Kind + "OperatorDown",
		Expr:        "absent(up" + target + " == 1)",
		For:         "15m",
		Labels:      warning,
		Annotations: map[string]string{"summary": "The operator is not running, so changes to its resource have no effect."},
	}, {
		Alert: p.Config.API.Kind + "ReconcileFailing",
		// The operator backs off to many minutes between tries, so a shorter window would flap.
		Expr:        "increase(controller_runtime_reconcile_errors_total" + target + "[20m]) > 0",
		For:         "30m",
		Labels:      warning,
		Annotations: map[string]string{"summary": "The operator keeps failing. The conditions of its resource say why."},
	}, {
		Alert:       p.Config.API.Kind + "NotReady",
		Expr:        "agones_olm_resource_ready" + target + " == 0",
		For:         "15m",
		Labels:      warning,
		Annotations: map[string]string{"summary": "The resource is not ready. Its condition Ready says what it waits for."},
	}}
}
