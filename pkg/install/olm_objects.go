package install

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/image"
)

const (
	digestAnnotation = manager + "/catalog-digest"
	// configVariable shows when OLM has brought a Subscription's config to the Deployment, which no status says.
	configVariable = "AGONES_OLM_CONFIG"
	pollMinutes    = 15
)

// catalogMeta shares neither name nor labels with the operator. OLM passes both on to the catalog's ServiceAccount and
// pod, which would then have the operator's rights and match its selectors.
func catalogMeta(cfg *config.Config, namespace string) metav1.ObjectMeta {
	name := cfg.Package + "-catalog"
	return metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: labels.Merge(ours(cfg), labels.Set{"app.kubernetes.io/name": name})}
}

// catalogSource lies in the operator's namespace, because OLM's own has a different name on each distribution.
func (p *plan) catalogSource() object {
	icon := p.Config.CSV.Icon
	source := &v1alpha1.CatalogSource{ObjectMeta: catalogMeta(p.Config, p.Namespace), Spec: v1alpha1.CatalogSourceSpec{
		SourceType: v1alpha1.SourceTypeGrpc, Image: p.offer.CatalogImage, Secrets: p.PullSecrets,
		DisplayName: p.Config.CSV.DisplayName, Publisher: p.Config.CSV.Provider,
		Icon:           v1alpha1.Icon{Data: base64.StdEncoding.EncodeToString(icon.Data), MediaType: icon.ImageType()},
		UpdateStrategy: &v1alpha1.UpdateStrategy{RegistryPoll: &v1alpha1.RegistryPoll{RawInterval: fmt.Sprint(pollMinutes, "m")}},
		GrpcPodConfig:  &v1alpha1.GrpcPodConfig{SecurityContextConfig: v1alpha1.Restricted},
	}}
	if !p.offer.CatalogServes {
		source.Spec.GrpcPodConfig.ExtractContent = &v1alpha1.ExtractContentConfig{CatalogDir: "/" + image.ConfigsDir}
	}
	if p.offer.CatalogDigest != "" {
		source.Annotations = map[string]string{digestAnnotation: p.offer.CatalogDigest}
	}
	return newObject(catalogSources, source)
}

// operatorGroup targets one namespace if it can: with all of them, OLM widens the operator's namespaced rights.
func (p *plan) operatorGroup() object {
	group := &olmv1.OperatorGroup{ObjectMeta: p.meta(operatorPart, p.Namespace, p.Config.Package)}
	if !on(p.Global) {
		group.Spec.TargetNamespaces = []string{p.Namespace}
	}
	return newObject(operatorGroups, group)
}

func (p *plan) subscription(approval v1alpha1.Approval) object {
	name := p.Config.Package
	subscription := &v1alpha1.Subscription{ObjectMeta: p.meta(operatorPart, p.Namespace, name), Spec: &v1alpha1.SubscriptionSpec{
		CatalogSource: catalogMeta(p.Config, p.Namespace).Name, CatalogSourceNamespace: p.Namespace, Package: name, Channel: p.channel.Name,
		StartingCSV: p.target.CSVName(name), InstallPlanApproval: cmp.Or(approval, v1alpha1.ApprovalManual),
	}}
	subscription.Annotations = record{p.target, p.Settings}.annotation()
	subscription.Spec.Config, _ = p.subscriptionConfig()
	return newObject(subscriptions, subscription)
}

// subscriptionConfig returns the options in OLM's form, and the value of configVariable; or nothing.
func (p *plan) subscriptionConfig() (*v1alpha1.SubscriptionConfig, string) {
	carried := &v1alpha1.SubscriptionConfig{Env: p.environment(), Tolerations: p.Tolerations}
	// OLM replaces these two whole, so they must hold the CSV's values too.
	if len(p.NodeSelector) > 0 {
		carried.NodeSelector = p.pod.NodeSelector
	}
	if p.setsResources() {
		carried.Resources = &p.pod.Containers[0].Resources
	}
	text, _ := json.Marshal(carried) // it holds nothing that JSON cannot
	if string(text) == "{}" {
		return nil, ""
	}
	digest := fmt.Sprintf("%.6x", sha256.Sum256(text))
	carried.Env = append(carried.Env, corev1.EnvVar{Name: configVariable, Value: digest})
	return carried, digest
}
