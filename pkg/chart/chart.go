// Package chart adapts an upstream Helm chart to the operator's runtime, and finds out what it renders.
package chart

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

const templatesDir = "templates/"

func load(files fileset.Set) (*helmchart.Chart, error) {
	var buffered []*archive.BufferedFile
	for _, name := range files.Names() {
		buffered = append(buffered, &archive.BufferedFile{Name: name, Data: files[name]})
	}
	c, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, fmt.Errorf("loading the chart: %w", err)
	}
	return c, nil
}

// request is what one render depends on, apart from the chart.
type request struct {
	values   config.Values
	revision int
	funcs    template.FuncMap
	// capabilities are Helm's defaults if nil.
	capabilities *common.Capabilities
	// asController renders as our controller does, and not as the stock runtime.
	asController bool
}

// render runs Helm's engine on a revision of the release that the example resource makes.
// It takes the subcharts that are off out of c.
func render(c *helmchart.Chart, cfg *config.Config, r request) (map[string]string, error) {
	top, err := contextOf(c, cfg, r)
	if err != nil {
		return nil, err
	}
	return engine.Engine{CustomTemplateFuncs: r.funcs}.RenderWithContext(context.Background(), c, top)
}

func contextOf(c *helmchart.Chart, cfg *config.Config, r request) (common.Values, error) {
	values := r.values.Merged(nil)
	if err := chartutil.ProcessDependencies(c, common.Values(values)); err != nil {
		return nil, err
	}

	options := common.ReleaseOptions{
		Name: cfg.Chart.Name, Namespace: cfg.API.Namespace,
		Revision: r.revision, IsInstall: r.revision == installed, IsUpgrade: r.revision > installed,
	}
	// Compiling the schema costs as much as a render, so it is left to the one render that users will repeat.
	skipSchema := r.revision != installed
	top, err := util.ToRenderValuesWithSchemaValidation(c, values, options, r.capabilities, skipSchema)
	if err != nil {
		return nil, err
	}
	if r.asController {
		top["Release"].(map[string]any)["Renew"] = []string{}
	}
	return top, nil
}

// asFile gives values as Helm reads them from a file, where every number is a float.
func asFile(values config.Values) (config.Values, error) {
	text, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	var read config.Values
	err = json.Unmarshal(text, &read)
	return read, err
}

// withAllGates returns values with every feature gate that the chart lists turned on.
func withAllGates(values config.Values, files fileset.Set, gates config.FeatureGates) (config.Values, error) {
	data, found := files[gates.File]
	if !found {
		return values, nil
	}
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", gates.File, err)
	}
	var pairs []string
	for pair := range slices.Chunk(root.Content, 2) {
		pairs = append(pairs, pair[0].Value+"=true")
	}
	return values.With(gates.Value, strings.Join(pairs, gates.Separator)), nil
}

// documents splits rendered text where Helm does. Each document ends in one line break.
func documents(text string) []string {
	var docs []string
	for rest := strings.TrimPrefix(text, "---"); rest != ""; {
		doc, after, _ := strings.Cut(rest, "\n---")
		start := len(doc) - len(strings.TrimLeft(doc, "\n"))
		end := len(strings.TrimRight(doc, " \n"))

		switch {
		case start >= end:
		case strings.HasPrefix(rest[end:], "\n"):
			docs = append(docs, rest[start:end+1]) // this spares copying a CRD
		default:
			docs = append(docs, rest[start:end]+"\n")
		}
		rest = after
	}
	return docs
}
