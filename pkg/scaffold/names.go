package scaffold

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/imageref"
)

// packageNames are in order of preference. A chart may well have a NAME-operator of its own.
func packageNames(chart string) []string {
	if strings.HasSuffix(chart, "-operator") {
		return []string{chart + "-helm", chart + "-olm"}
	}
	return []string{chart + "-operator", chart + "-helm", chart + "-olm"}
}

func kindOf(chart string) string {
	var kind string
	for _, word := range strings.FieldsFunc(chart, func(r rune) bool { return r == '-' }) {
		kind += strings.ToUpper(word[:1]) + word[1:]
	}
	if !unicode.IsLetter(rune(kind[0])) {
		return "Chart" + kind
	}
	return kind
}

func setKind(cfg *config.Config, kind string) {
	cfg.API.Kind = kind
	cfg.API.Plural = chart.Object{GVK: schema.GroupVersionKind{Kind: kind}}.Resource().Resource
}

// groupOf goes by the project's own domain, as charts.agones.dev does.
func groupOf(metadata *helmchart.Metadata) string {
	for _, address := range append([]string{metadata.Home}, metadata.Sources...) {
		group := "charts." + domainOf(address)
		// Kubernetes keeps its own domains for APIs that it has reviewed.
		isReserved := strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".kubernetes.io")
		if !isReserved && len(validation.IsDNS1123Subdomain(group)) == 0 {
			return group
		}
	}
	return "charts." + metadata.Name + ".internal"
}

func domainOf(address string) string {
	u, err := url.Parse(strings.ToLower(address))
	if err != nil {
		return ""
	}
	host := strings.TrimPrefix(u.Hostname(), "www.")
	if forge, _ := strings.CutSuffix(host, ".com"); forge == "github" || forge == "gitlab" {
		owner, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		return owner + "." + forge + ".io"
	}
	return host
}

// chooseNames keeps the operator's own objects and kind apart from the chart's.
func (s *scaffolder) chooseNames() error {
	names := slices.DeleteFunc(packageNames(s.cfg.Chart.Name), s.isTaken)
	if len(names) == 0 {
		return errors.New("the chart's objects have every usual name for its operator: set package in the config")
	}
	s.cfg.Package = names[0]
	s.cfg.Repositories = repositoriesOf(s.cfg.Package, s.objects)

	// kubectl and scorecard go by the kind alone.
	hasKind := func(c crd.CRD) bool {
		return strings.EqualFold(c.Kind, s.cfg.API.Kind) || strings.HasPrefix(c.Name, s.cfg.API.Plural+".")
	}
	if slices.ContainsFunc(s.crds, hasKind) {
		setKind(s.cfg, s.cfg.API.Kind+"Release")
	}
	describe(s.cfg, s.parts[0].Metadata, s.convertingCRD() != nil)
	return nil
}

// isTaken looks at names, at the labels that pods are selected by, and at the leases that roles name.
func (s *scaffolder) isTaken(name string) bool {
	return slices.ContainsFunc(s.objects, func(o chart.Object) bool {
		for _, rule := range o.Rules {
			if slices.Contains(rule.ResourceNames, name) {
				return true
			}
		}
		hasName := slices.Contains([]string{name, name + "-metrics", name + "-metrics-reader"}, o.Name)
		return hasName || strings.Contains(o.Selector, strconv.Quote(name))
	})
}

// repositoriesOf keeps clear of the names of the chart's images, and of the chart's own name. That is the likeliest for
// the application's image, whichever registry its values name today.
func repositoriesOf(pkg string, objects []chart.Object) config.Repositories {
	taken := map[string]bool{}
	for _, o := range objects {
		for _, image := range o.Images {
			taken[path.Base(imageref.Repository(image))] = true
		}
	}

	free := func(name string) string {
		for taken[name] {
			name += "-olm"
		}
		return name
	}
	return config.Repositories{Operator: free(pkg + "-controller"), Bundle: free(pkg), Catalog: free(pkg + "-catalog")}
}
