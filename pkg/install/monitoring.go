package install

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// monitoring returns the objects of --monitoring, with the Prometheus Operator's kinds first.
// Prometheus gets a token that is good only for the metrics: OpenShift does not let it send its own.
func (p *plan) monitoring() []object {
	if !on(p.Monitoring) {
		return nil
	}
	cfg, service := p.Config, operator.MetricsService(p.Config)
	here := p.meta(monitoringPart, p.Namespace, service.Name)
	endpoint := monitorEndpoint{Port: service.Spec.Ports[0].Name, Scheme: "https"}
	endpoint.Authorization.Credentials = corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: here.Name}, Key: corev1.ServiceAccountTokenKey}
	endpoint.TLS.SkipVerify = true // the runtime makes itself a new certificate at each start
	token := &corev1.Secret{ObjectMeta: here, Type: corev1.SecretTypeServiceAccountToken}
	token.Annotations = map[string]string{corev1.ServiceAccountNameKey: here.Name}

	target := fmt.Sprintf("{namespace=%q,service=%q}", p.Namespace, service.Name)
	warn := func(name, expr, lasting, summary string) alert {
		return alert{cfg.API.Kind + name, expr, lasting, map[string]string{"severity": "warning"}, map[string]string{"summary": summary}}
	}
	return []object{
		newObject(serviceMonitors, &withSpec[monitorSpec]{header{ObjectMeta: here}, monitorSpec{
			metav1.LabelSelector{MatchLabels: service.Labels}, []monitorEndpoint{endpoint},
		}}),
		newObject(prometheusRules, &withSpec[ruleSpec]{header{ObjectMeta: here}, ruleSpec{[]ruleGroup{{cfg.Package, []alert{
			warn("OperatorDown", "absent(up"+target+" == 1)", "15m", "The operator is not running, so changes to its resource have no effect."),
			// The runtime backs off to about 17 minutes between tries, so a shorter window would flap.
			warn("ReconcileFailing", "increase(controller_runtime_reconcile_errors_total"+target+"[20m]) > 0", "30m",
				"The operator keeps failing. The conditions of its resource say why."),
		}}}}}),
		newObject(serviceAccounts, &corev1.ServiceAccount{ObjectMeta: here}),
		newObject(secrets, token),
		binding(p.meta(monitoringPart, "", service.Name), clusterRoles, operator.MetricsReader(cfg).Name, p.Namespace, here.Name),
	}
}

// monitor makes the cluster match --monitoring. What the cluster lacks or forbids is only a warning.
func (i *installer) monitor(ctx context.Context) error {
	objects := i.monitoring()
	if len(objects) == 0 {
		return i.prune(ctx, partOf(i.Config, monitoringPart), i.Namespace, nil)
	}
	switch err := i.apply(ctx, objects...); {
	case apierrors.IsNotFound(err):
		i.Say("Warning: --monitoring is left out, because the cluster lacks the Prometheus Operator's CRDs. Install again once it has them.")
	case apierrors.IsForbidden(err):
		i.Say(fmt.Sprintf("Warning: --monitoring is left incomplete: %v", err))
	case err != nil:
		return err
	default:
		i.Say("Applied the ServiceMonitor and the alert rules")
	}
	return nil
}
