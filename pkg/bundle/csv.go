package bundle

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/blang/semver/v4"
	apiversion "github.com/operator-framework/api/pkg/lib/version"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

func newCSV(in Input) (*v1alpha1.ClusterServiceVersion, error) {
	cfg, listing := in.Config, in.Config.CSV
	kubernetes, found := cfg.KubernetesFor(in.Version)
	if !found {
		return nil, fmt.Errorf("the config's kubernetes table has no row for %s", in.Version.Line())
	}
	related := relatedImages(in)
	notes, err := csvAnnotations(in, related)
	if err != nil {
		return nil, err
	}

	icon := v1alpha1.Icon{Data: base64.StdEncoding.EncodeToString(listing.Icon.Data), MediaType: listing.Icon.ImageType()}
	csv := &v1alpha1.ClusterServiceVersion{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.ClusterServiceVersionAPIVersion, Kind: v1alpha1.ClusterServiceVersionKind},
		ObjectMeta: metav1.ObjectMeta{
			Name:        in.Version.CSVName(cfg.Package),
			Annotations: notes,
			Labels:      platformLabels(in),
		},
		Spec: v1alpha1.ClusterServiceVersionSpec{
			Version:        apiversion.OperatorVersion{Version: semver.MustParse(in.Version.Upstream().String())},
			DisplayName:    listing.DisplayName,
			Description:    listing.Description,
			Keywords:       listing.Keywords,
			Provider:       v1alpha1.AppLink{Name: listing.Provider},
			Icon:           []v1alpha1.Icon{icon},
			MinKubeVersion: kubernetes.Min.String() + ".0",
			RelatedImages:  related,
			InstallModes: []v1alpha1.InstallMode{
				{Type: v1alpha1.InstallModeTypeOwnNamespace, Supported: true},
				{Type: v1alpha1.InstallModeTypeSingleNamespace},
				{Type: v1alpha1.InstallModeTypeMultiNamespace},
				{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true},
			},
			InstallStrategy:           installStrategy(in),
			CustomResourceDefinitions: v1alpha1.CustomResourceDefinitions{Owned: ownedAPIs(in)},
		},
	}

	if release := in.Version.Release; release > 0 {
		csv.Spec.Release.Release = []semver.PRVersion{{VersionNum: uint64(release), IsNum: true}}
	}
	for _, m := range listing.Maintainers {
		csv.Spec.Maintainers = append(csv.Spec.Maintainers, v1alpha1.Maintainer(m))
	}
	for _, link := range listing.Links {
		csv.Spec.Links = append(csv.Spec.Links, v1alpha1.AppLink(link))
	}
	return csv, nil
}

func installStrategy(in Input) v1alpha1.NamedInstallStrategy {
	cfg := in.Config
	deployment := v1alpha1.StrategyDeploymentSpec{
		Name:  cfg.Package,
		Label: operator.Labels(cfg),
		Spec:  operator.Deployment(cfg, in.OperatorImage),
	}
	grant := func(rules []rbacv1.PolicyRule) []v1alpha1.StrategyDeploymentPermissions {
		return []v1alpha1.StrategyDeploymentPermissions{{ServiceAccountName: cfg.Package, Rules: rules}}
	}

	return v1alpha1.NamedInstallStrategy{
		StrategyName: v1alpha1.InstallStrategyNameDeployment,
		StrategySpec: v1alpha1.StrategyDetailsDeployment{
			DeploymentSpecs:    []v1alpha1.StrategyDeploymentSpec{deployment},
			Permissions:        grant(operator.NamespaceRules()),
			ClusterPermissions: grant(operator.ClusterRules(in.Analysis, in.CRDs, in.Version, cfg)),
		},
	}
}

// lackingFeatures are those of OpenShift's list that the operator does not have.
var lackingFeatures = []string{
	"cnf", "cni", "csi", "fips-compliant", "proxy-aware", "tls-profiles", "token-auth-aws", "token-auth-azure", "token-auth-gcp",
}

func csvAnnotations(in Input, related []v1alpha1.RelatedImage) (map[string]string, error) {
	cfg := in.Config
	all := examples(in)
	list, err := json.MarshalIndent(all, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("writing the examples: %w", err)
	}
	first, err := json.Marshal(all[0])
	if err != nil {
		return nil, err
	}

	notes := map[string]string{
		"alm-examples":   string(list),
		"capabilities":   cfg.CSV.Capabilities,
		"categories":     strings.Join(cfg.CSV.Categories, ","),
		"containerImage": in.OperatorImage,
		"createdAt":      in.Date.UTC().Format(time.RFC3339),
		"description":    cfg.CSV.Summary,
		"repository":     cfg.CSV.Repository,
		"support":        cfg.CSV.Provider,

		"operatorframework.io/suggested-namespace":     cfg.API.Namespace,
		"operatorframework.io/initialization-resource": string(first),
	}

	const feature = "features.operators.openshift.io/"
	// A cluster's mirror rules redirect only pulls by digest.
	pullsByTag := slices.ContainsFunc(related, func(r v1alpha1.RelatedImage) bool { return !imageref.Pinned(r.Image) })
	notes[feature+"disconnected"] = strconv.FormatBool(!pullsByTag)
	for _, lacking := range lackingFeatures {
		notes[feature+lacking] = "false"
	}

	maps.Copy(notes, cfg.CSV.Annotations)
	notes[operator.GenerationKey] = strconv.Itoa(operator.Generation)
	return notes, nil
}

// Generation returns the generation of the controller that a CSV runs.
func Generation(csv *v1alpha1.ClusterServiceVersion) int {
	return operator.GenerationIn(csv.Annotations)
}

func relatedImages(in Input) []v1alpha1.RelatedImage {
	related := []v1alpha1.RelatedImage{{Name: in.Config.Package, Image: in.OperatorImage}}
	for _, image := range in.Analysis.Images() {
		name := freeName(related, path.Base(imageref.Repository(image)))
		related = append(related, v1alpha1.RelatedImage{Name: name, Image: image})
	}
	return related
}

// freeName adds a number to a name that one of the images has already.
func freeName(related []v1alpha1.RelatedImage, wanted string) string {
	taken := func(name string) bool {
		return slices.ContainsFunc(related, func(r v1alpha1.RelatedImage) bool { return r.Name == name })
	}

	name := wanted
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}
