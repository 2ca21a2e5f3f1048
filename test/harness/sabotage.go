//go:build real

package harness

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"
)

// A test that cannot fail proves nothing, so breakVar spoils the operator on purpose.

var installCRDs = regexp.MustCompile(`(?m)^(  crds:\n    install:) true`)

// breakChart puts upstream's chart in place of the adapted one, when breakVar is "chart".
// Its CRDs are turned off, or every test would fail at once on who owns them.
func breakChart(root string) error {
	if os.Getenv(breakVar) != "chart" {
		return nil
	}

	dir := filepath.Join(root, "opt/helm/helm-charts/agones")
	version, err := chartVersion(dir)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := unpackStockChart(version, filepath.Dir(dir)); err != nil {
		return err
	}

	valuesFile := filepath.Join(dir, "values.yaml")
	values, err := os.ReadFile(valuesFile)
	if err != nil {
		return err
	}
	return writeFile(valuesFile, installCRDs.ReplaceAll(values, []byte("$1 false")), 0o644)
}

func chartVersion(dir string) (string, error) {
	metadata, err := os.ReadFile(filepath.Join(dir, "Chart.yaml"))
	if err != nil {
		return "", err
	}

	var chart struct {
		Version string `json:"version"`
	}
	err = yaml.Unmarshal(metadata, &chart)
	return chart.Version, err
}

func unpackStockChart(version, parent string) error {
	archive, err := os.ReadFile(StockChart(version))
	if err != nil {
		return err
	}
	content, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	return untar(content, parent)
}

// breakRules takes every right over a resource away, when breakVar is "permission:RESOURCE".
func breakRules(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	resource, broken := strings.CutPrefix(os.Getenv(breakVar), "permission:")
	if !broken {
		return rules
	}

	var left []rbacv1.PolicyRule
	for _, rule := range rules {
		rule.Resources = slices.DeleteFunc(slices.Clone(rule.Resources), func(r string) bool { return r == resource })
		if len(rule.Resources)+len(rule.NonResourceURLs) > 0 {
			left = append(left, rule)
		}
	}
	return left
}
