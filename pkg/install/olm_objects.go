package install

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

const (
	digestAnnotation = kube.Manager + "/catalog-digest"
	// configVariable shows when OLM has brought a Subscription's config to the Deployment, which no status says.
	configVariable = "AGONES_OLM_CONFIG"
)

func olmObjects(p plan) ([]kube.Object, error) {
	options, err := newPodOptions(p)
	if err != nil {
		return nil, err
	}
	return []kube.Object{catalogSource(p), operatorGroup(p), subscriptionObject(p, options, p.Settings.Approval)}, nil
}

// catalogMeta shares neither name nor labels with the operator. OLM passes both on to the catalog's ServiceAccount and
// pod, which would then have the operator's rights and match its selectors.
func catalogMeta(cfg *config.Config, namespace string) metav1.ObjectMeta {
	name := cfg.Package + "-catalog"
	marks := labels.Merge(ownLabels(cfg), labels.Set{"app.kubernetes.io/name": name})
	return metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: marks}
}

// catalogSource lies in the operator's namespace, because OLM's own has a different name on each distribution.
func catalogSource(p plan) kube.Object {
	listing := p.Config.CSV
	source := &v1alpha1.CatalogSource{
		ObjectMeta: catalogMeta(p.Config, p.Namespace),
		Spec: v1alpha1.CatalogSourceSpec{
			SourceType:  v1alpha1.SourceTypeGrpc,
			Image:       p.Available.CatalogImage,
			Secrets:     p.Settings.PullSecrets,
			DisplayName: listing.DisplayName,
			Publisher:   listing.Provider,
			Icon: v1alpha1.Icon{
				Data:      base64.StdEncoding.EncodeToString(listing.Icon.Data),
				MediaType: listing.Icon.ImageType(),
			},
			UpdateStrategy: &v1alpha1.UpdateStrategy{
				RegistryPoll: &v1alpha1.RegistryPoll{RawInterval: fmt.Sprintf("%dm", catalogPollMinutes)},
			},
			GrpcPodConfig: &v1alpha1.GrpcPodConfig{SecurityContextConfig: v1alpha1.Restricted},
		},
	}

	if !p.Available.CatalogServes {
		source.Spec.GrpcPodConfig.ExtractContent = &v1alpha1.ExtractContentConfig{CatalogDir: "/" + oci.ConfigsDir}
	}
	if p.Available.IsPublished() {
		source.Annotations = map[string]string{digestAnnotation: p.Available.CatalogDigest}
	}
	return kube.NewObject(kube.CatalogSources, source)
}

// operatorGroup targets one namespace if it can: with all of them, OLM widens the operator's namespaced rights.
func operatorGroup(p plan) kube.Object {
	group := &operatorsv1.OperatorGroup{ObjectMeta: p.Meta(operatorComponent, p.Namespace, p.Config.Package)}
	if !isOn(p.Settings.Global) {
		group.Spec.TargetNamespaces = []string{p.Namespace}
	}
	return kube.NewObject(kube.OperatorGroups, group)
}

func subscriptionObject(p plan, options podOptions, approval v1alpha1.Approval) kube.Object {
	meta := p.Meta(operatorComponent, p.Namespace, p.Config.Package)
	meta.Annotations = p.Record().Annotations()

	return kube.NewObject(kube.Subscriptions, &v1alpha1.Subscription{
		ObjectMeta: meta,
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource:          catalogMeta(p.Config, p.Namespace).Name,
			CatalogSourceNamespace: p.Namespace,
			Package:                p.Config.Package,
			Channel:                p.Channel.Name,
			StartingCSV:            p.Target.CSVName(p.Config.Package),
			InstallPlanApproval:    cmp.Or(approval, v1alpha1.ApprovalManual),
			Config:                 options.config,
		},
	})
}

// podOptions are the user's options in the form that OLM v0 takes.
type podOptions struct {
	// config goes in the Subscription, and digest is its value of configVariable. Both are empty if no option needs them.
	config *v1alpha1.SubscriptionConfig
	digest string
	// serviceAccount is the operator's, which carries the pull secrets.
	serviceAccount string
}

func newPodOptions(p plan) (podOptions, error) {
	given := p.Settings.Options
	deployment, err := given.deployment(p.Bundle.CSV)
	if err != nil {
		return podOptions{}, err
	}
	pod := deployment.Template.Spec

	carried := &v1alpha1.SubscriptionConfig{Env: given.environment(), Tolerations: given.Tolerations}
	// OLM replaces these two whole, so they must hold the CSV's values too.
	if len(given.NodeSelector) > 0 {
		carried.NodeSelector = pod.NodeSelector
	}
	if given.setsResources() {
		carried.Resources = &pod.Containers[0].Resources
	}

	text, err := json.Marshal(carried)
	if err != nil {
		return podOptions{}, err
	}
	if string(text) == "{}" {
		return podOptions{serviceAccount: pod.ServiceAccountName}, nil
	}

	digest := fmt.Sprintf("%.6x", sha256.Sum256(text))
	carried.Env = append(carried.Env, corev1.EnvVar{Name: configVariable, Value: digest})
	return podOptions{config: carried, digest: digest, serviceAccount: pod.ServiceAccountName}, nil
}
