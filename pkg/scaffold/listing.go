package scaffold

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// firstConfig holds what Chart.yaml alone tells.
func firstConfig(request Request, metadata *helmchart.Metadata) *config.Config {
	name := request.Chart
	cfg := &config.Config{
		FormatVersion: config.FormatVersion,
		Package:       packageNames(name)[0],
		Registry:      request.Registry,
		Repositories:  repositoriesOf(packageNames(name)[0], nil),
		Chart:         config.Chart{Name: name},
		CRDs:          config.CRDs{Anywhere: true},
		Kubernetes:    []config.Kubernetes{kubernetesRow(metadata.KubeVersion)},
		API: config.API{
			Group: groupOf(metadata), Version: "v1alpha1", Namespace: name + "-system", Example: request.Example.Merged(nil),
		},
		CSV: listingOf(metadata),
	}
	request.credit(&cfg.CSV)
	setKind(cfg, kindOf(name))
	describe(cfg, metadata, false)
	return cfg
}

// credit names the maintainer, if there is one, who is then also the provider.
func (r Request) credit(listing *config.CSV) {
	if r.Maintainer != nil {
		listing.Provider, listing.Maintainers = r.Maintainer.Name, []config.Maintainer{*r.Maintainer}
	}
}

// oldestMinor is the first of Kubernetes with the API of the controller's events.
const oldestMinor = 19

func kubernetesRow(constraint string) config.Kubernetes {
	var supported []uint64
	for minor := uint64(oldestMinor); minor <= config.DefaultKubernetes.Max.Minor; minor++ {
		// A constraint such as >=1.21.5 is met by the later patches.
		if chartutil.IsCompatibleRange(constraint, fmt.Sprintf("1.%d.99", minor)) {
			supported = append(supported, minor)
		}
	}
	if len(supported) == 0 {
		return config.DefaultKubernetes
	}
	return config.Kubernetes{Min: version.Line{Major: 1, Minor: supported[0]}, Max: version.Line{Major: 1, Minor: supported[len(supported)-1]}}
}

// categories maps Artifact Hub's to OperatorHub's.
var categories = map[string]string{
	"ai-machine-learning": "AI/Machine Learning", "database": "Database", "integration-delivery": "Integration & Delivery",
	"monitoring-logging": "Monitoring", "networking": "Networking", "security": "Security", "storage": "Storage",
	"streaming-messaging": "Streaming & Messaging",
}

func listingOf(metadata *helmchart.Metadata) config.CSV {
	listing := config.CSV{
		DisplayName:  metadata.Name,
		Summary:      summaryOf(metadata),
		Categories:   []string{cmp.Or(categories[metadata.Annotations["artifacthub.io/category"]], "Application Runtime")},
		Keywords:     metadata.Keywords,
		License:      metadata.Annotations["artifacthub.io/license"],
		DescribeCRDs: true,
	}
	if len(listing.Keywords) == 0 {
		listing.Keywords = []string{metadata.Name}
	}

	if isWebAddress(metadata.Home) {
		listing.Links = append(listing.Links, config.Link{Name: "Home", URL: metadata.Home})
	}
	if i := slices.IndexFunc(metadata.Sources, isWebAddress); i >= 0 {
		listing.Repository = metadata.Sources[i]
		if listing.Repository != metadata.Home {
			listing.Links = append(listing.Links, config.Link{Name: "Source", URL: listing.Repository})
		}
	}
	return listing
}

func isWebAddress(address string) bool {
	u, err := url.ParseRequestURI(address)
	return err == nil && strings.HasPrefix(u.Scheme, "http") && u.Host != "" && u.User == nil
}

func aboutChart(metadata *helmchart.Metadata) string {
	about := cmp.Or(strings.Join(strings.Fields(metadata.Description), " "), "The Helm chart "+metadata.Name)
	return strings.TrimSuffix(about, ".") + "."
}

func summaryOf(metadata *helmchart.Metadata) string {
	sentence, _, _ := strings.Cut(aboutChart(metadata), ". ")
	return strings.TrimSuffix(sentence, ".") + "."
}

// describe writes the listing's long text, which has the names that the config has now.
func describe(cfg *config.Config, metadata *helmchart.Metadata, isFixed bool) {
	start := fmt.Sprintf("Create one `%s` resource in the operator's namespace.", cfg.API.Kind)
	if isFixed {
		start = fmt.Sprintf("Install it in `%s`, and create there one `%s` resource named `%s`:\nthe CRDs' conversion webhook needs both names.",
			cfg.API.Namespace, cfg.API.Kind, cfg.Chart.Name)
	}
	const text = "%s\n\nThis operator installs and upgrades the Helm chart `%s`. It is not made by the chart's authors.\n%s Its `spec` takes the chart's values.\n"
	cfg.CSV.Description = fmt.Sprintf(text, aboutChart(metadata), cfg.Chart.Name, start)
}
