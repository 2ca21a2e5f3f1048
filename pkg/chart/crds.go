package chart

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

// ErrObsolete says that a chart cannot run on today's Kubernetes.
var ErrObsolete = errors.New("the CRDs use apiextensions.k8s.io/v1beta1, which Kubernetes removed in 1.22")

// Obsolete reports whether the upstream chart is one of those that ErrObsolete describes.
func Obsolete(files fileset.Set, cfg *config.Config) bool {
	for name, data := range files {
		if isCRDFile(name, cfg) && bytes.Contains(data, []byte("apiVersion: apiextensions.k8s.io/v1beta1")) {
			return true
		}
	}
	return false
}

// CRDs renders the upstream chart's CRDs for the bundle, in order of name.
func CRDs(files fileset.Set, cfg *config.Config) ([]crd.CRD, error) {
	rendered, err := renderCRDs(files, cfg)
	if err != nil {
		return nil, fmt.Errorf("rendering the CRDs: %w", err)
	}
	var crds []crd.CRD
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		for _, doc := range documents(rendered[name]) {
			definition, err := crd.ForBundle([]byte(doc))
			if errors.Is(err, crd.ErrEmpty) {
				continue
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", strings.TrimPrefix(name, cfg.Chart.Name+"/"), err)
			}
			crds = append(crds, definition)
		}
	}
	if len(crds) == 0 && cfg.CRDs.Templates != "" {
		return nil, fmt.Errorf("templates/%s renders no CRD: correct crds.templates and crds.switch in the config", cfg.CRDs.Templates)
	}
	slices.SortFunc(crds, func(a, b crd.CRD) int { return strings.Compare(a.Name, b.Name) })
	return crds, nil
}

func renderCRDs(files fileset.Set, cfg *config.Config) (map[string]string, error) {
	needed := maps.Clone(files)
	maps.DeleteFunc(needed, func(name string, _ []byte) bool {
		otherTemplate := strings.HasPrefix(name, templatesDir) && !isCRDFile(name, cfg) && !isPartial(name)
		return otherTemplate || name == "values.schema.json"
	})
	c, err := load(needed)
	if err != nil {
		return nil, err
	}
	values, err := withAllGates(cfg.CRDs.Values, files, cfg.Chart.FeatureGates)
	if err != nil {
		return nil, err
	}
	if cfg.CRDs.Switch != "" {
		values = values.With(cfg.CRDs.Switch, true)
	}
	rendered, err := render(c, cfg, values, installed, nil)
	if err != nil {
		return nil, err
	}
	for name, data := range files.Sub("crds") {
		if slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)) {
			rendered["crds/"+name] = string(data)
		}
	}
	return rendered, nil
}

// isCRDFile covers Helm's own crds/ folder too.
func isCRDFile(name string, cfg *config.Config) bool {
	templated := cfg.CRDs.Templates != "" && strings.HasPrefix(name, path.Join(templatesDir, cfg.CRDs.Templates)+"/")
	return templated || strings.HasPrefix(name, "crds/")
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }
