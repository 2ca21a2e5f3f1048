package install

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Glance is the state of a release.
type Glance struct {
	// Version runs, under the operator's Build.
	Version string
	Build   version.Version
	Ready   metav1.Condition
	// Notices are the other conditions that need attention.
	Notices      []metav1.Condition
	Workloads    []Workload
	Certificates []Certificate
	Drift        []string
	// Next is the next version on offer, or nil.
	Next *version.Version
}

// Workload says how many of its pods are ready.
type Workload struct {
	Name          string
	Ready, Wanted int32
}

// Certificate is the first to expire among those in a Secret.
type Certificate struct {
	Secret  string
	Expires time.Time
}

// changesNothing reports whether the cluster has the plan's operator, options and values already.
func (d detected) changesNothing(p plan) bool {
	return isLive(d.Resource) && d.Installed != nil && len(d.Hops) == 0 &&
		reflect.DeepEqual(d.Earlier.Settings, p.Settings) && reflect.DeepEqual(d.Resource.Spec.Values, d.Spec)
}

func glanceAt(ctx context.Context, cluster kube.Reader, p plan, resource *kube.Resource) (Glance, error) {
	g := Glance{Version: resource.Status.Version, Build: p.Target, Ready: resource.Ready(), Drift: resource.Status.Drift}
	for _, condition := range resource.Status.Conditions {
		isUsual := slices.Contains([]string{"Initialized", "Deployed", "Ready", "Reconciling", "Stalled", "RolledBack"}, condition.Type)
		if !isUsual && condition.Status == metav1.ConditionTrue {
			g.Notices = append(g.Notices, condition)
		}
	}
	onward := upgrade{Channel: p.Channel, From: p.Target, To: newestIn(p.Channel), ByOLMv0: p.Method == OLM}
	if hops, _ := onward.Hops(p.Config, p.Available); len(hops) > 0 { // where no way leads on, none is offered
		g.Next = &hops[0]
	}

	workloads := map[string]kube.API{"Deployment": kube.Deployments, "StatefulSet": kube.StatefulSets, "DaemonSet": kube.DaemonSets}
	for _, made := range resource.Status.Inventory {
		var err error
		if api, isWorkload := workloads[made.Kind]; isWorkload {
			err = g.addWorkload(ctx, cluster, api.Named(made.Namespace, made.Name))
		} else if made.Kind == "Secret" && made.Name != resource.Name+"-certificates" {
			err = g.addCertificate(ctx, cluster, kube.Secrets.Named(made.Namespace, made.Name))
		}
		if err != nil {
			return Glance{}, err
		}
	}
	return g, nil
}

// podCounts has the fields of all three kinds of workload.
type podCounts struct {
	Spec   struct{ Replicas int32 }
	Status struct{ ReadyReplicas, NumberReady, DesiredNumberScheduled int32 }
}

func (g *Glance) addWorkload(ctx context.Context, cluster kube.Reader, ref kube.Ref) error {
	live, err := kube.Get[podCounts](ctx, cluster, ref)
	if live != nil {
		g.Workloads = append(g.Workloads, Workload{
			Name: ref.Name, Ready: live.Status.ReadyReplicas + live.Status.NumberReady, Wanted: live.Spec.Replicas + live.Status.DesiredNumberScheduled,
		})
	}
	return err
}

func (g *Glance) addCertificate(ctx context.Context, cluster kube.Reader, ref kube.Ref) error {
	secret, err := kube.Get[corev1.Secret](ctx, cluster, ref)
	if secret == nil {
		return err
	}

	var dates []time.Time
	for value := range maps.Values(secret.Data) {
		certificates, _ := cert.ParseCertsPEM(value) // most keys hold none
		for _, certificate := range certificates {
			dates = append(dates, certificate.NotAfter)
		}
	}
	if len(dates) > 0 {
		g.Certificates = append(g.Certificates, Certificate{Secret: ref.Namespace + "/" + ref.Name, Expires: slices.MinFunc(dates, time.Time.Compare)})
	}
	return nil
}
