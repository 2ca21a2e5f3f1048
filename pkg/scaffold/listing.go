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
		Operator:      config.Operator{MemoryLimit: "512Mi"},
		Kubernetes:    []config.Kubernetes{kubernetesRow(metadata.KubeVersion)},
		API: config.API{
			Group: groupOf(metadata), Version: "v1alpha1", Namespace: name + "-system", Example: request.Example.Merged(nil),
			Description: "An installation of " + name + ". The spec holds the values of its Helm chart.",
		},
		CSV: listingOf(metadata),
	}
	setKind(cfg, kindOf(name))
	describe(cfg, metadata, false)
	return cfg
}

// The minors of Kubernetes that a chart is taken to support, as far as it does not say otherwise.
const (
	// oldestMinor is the first with the API of the controller's events.
	oldestMinor = 19
	usualMinor  = 25
	newestMinor = 36
)

func kubernetesRow(constraint string) config.Kubernetes {
	var supported []uint64
	for minor := uint64(oldestMinor); minor <= newestMinor; minor++ {
		// A constraint such as >=1.21.5 is met by the later patches.
		if chartutil.IsCompatibleRange(constraint, fmt.Sprintf("1.%d.99", minor)) {
			supported = append(supported, minor)
		}
	}
	if len(supported) == 0 {
		supported = []uint64{usualMinor, newestMinor}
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
		Icon:         config.File{Path: metadata.Name + "/icon.svg", Data: iconOf(metadata.Name)},
		Categories:   []string{cmp.Or(categories[metadata.Annotations["artifacthub.io/category"]], "Application Runtime")},
		Capabilities: "Seamless Upgrades",
		Keywords:     metadata.Keywords,
		Provider:     "agones-olm",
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

// iconOf draws the chart's initial. Upstream's logo is upstream's, and is not in the chart.
func iconOf(name string) []byte {
	const icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64"><rect width="64" height="64" rx="12" fill="#35507a"/>` +
		`<text x="32" y="45" font-family="sans-serif" font-size="38" text-anchor="middle" fill="#fff">%s</text></svg>` + "\n"
	return fmt.Appendf(nil, icon, strings.ToUpper(name[:1]))
}
