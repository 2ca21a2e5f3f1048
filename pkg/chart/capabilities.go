package chart

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// stableAPIs is what a cluster serves by default, in both forms that templates ask for. Helm's own list has no kinds,
// and has betas that are long gone, so it leads charts into branches that no cluster takes.
var stableAPIs = sync.OnceValue(func() []string {
	apis := []string{"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	for gvk := range scheme.Scheme.AllKnownTypes() {
		isStable := strings.Trim(gvk.Version, "0123456789") == "v"
		if isStable {
			apis = append(apis, gvk.GroupVersion().String(), gvk.GroupVersion().String()+"/"+gvk.Kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
})

// capabilitiesOf describes the cluster that a profile is for. OLM installs the bundle's CRDs before the operator.
func capabilitiesOf(profile config.Profile, crds []render.CRD, v version.Version, cfg *config.Config) (*common.Capabilities, error) {
	row, found := cfg.KubernetesFor(v)
	if !found {
		return nil, fmt.Errorf("the config's kubernetes table has no row for %s", v.Line())
	}
	minor := row.Max
	if profile.OldKubernetes {
		minor = row.Min
	}
	kubernetes, err := common.ParseKubeVersion(minor.String() + ".0")
	if err != nil {
		return nil, err
	}

	apis := slices.Concat(stableAPIs(), profile.APIVersions)
	for _, c := range crds {
		for _, served := range c.Served {
			apis = append(apis, c.Group+"/"+served, c.Group+"/"+served+"/"+c.Kind)
		}
	}
	return &common.Capabilities{KubeVersion: *kubernetes, APIVersions: apis, HelmVersion: common.DefaultCapabilities.HelmVersion}, nil
}
