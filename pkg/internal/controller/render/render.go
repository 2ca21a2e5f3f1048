// Package render runs Helm's engine on the operator's chart, and knows when it need not.
package render

import (
	"context"
	"fmt"
	"path"
	"strings"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/ordered"
)

const notesFile = "NOTES.txt"

// Input is what a render depends on, apart from the chart and what it looks up.
type Input struct {
	Release      types.NamespacedName
	Values       map[string]any
	IsUpgrade    bool
	Capabilities *common.Capabilities
}

// Output is a rendered chart, in the parts that Helm stores.
type Output struct {
	Chart    *chart.Chart
	Values   map[string]any
	Manifest string
	Hooks    []*release.Hook
	Notes    string
	// Expiry is when the first of the generated certificates expires, or zero.
	Expiry time.Time
}

// run renders the chart in dir. The certificates that renew names are issued again.
func run(ctx context.Context, dir string, in Input, renew []string, lookups *lookups) (*Output, error) {
	// Helm prunes a chart's dependencies in place, so each render needs its own copy.
	loaded, err := loader.LoadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("loading the chart: %w", err)
	}
	top, err := topContext(loaded, in, renew)
	if err != nil {
		return nil, err
	}

	helm := engine.Engine{CustomTemplateFuncs: template.FuncMap{
		"lookup": lookups.function(ctx), "keys": ordered.Keys, "values": ordered.Values,
	}}
	files, err := helm.RenderWithContext(ctx, loaded, top)
	if err != nil {
		return nil, err
	}

	out := &Output{Chart: loaded, Values: in.Values, Notes: files[path.Join(loaded.Name(), "templates", notesFile)]}
	out.Manifest, out.Hooks, err = assemble(files)
	return out, err
}

// topContext returns the "." of the chart's templates.
func topContext(loaded *chart.Chart, in Input, renew []string) (common.Values, error) {
	wanted, running := loaded.Metadata.KubeVersion, in.Capabilities.KubeVersion.String()
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, running) {
		return nil, fmt.Errorf("the chart needs Kubernetes %s, and this is %s", wanted, running)
	}

	values := runtime.DeepCopyJSON(in.Values)
	if hasSecondDriver(loaded) {
		floatNumbers(values)
	}
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return nil, err
	}

	// An adapted chart never reads the revision, or no two renders would be the same.
	options := common.ReleaseOptions{
		Name: in.Release.Name, Namespace: in.Release.Namespace,
		Revision: 1, IsInstall: !in.IsUpgrade, IsUpgrade: in.IsUpgrade,
	}
	top, err := util.ToRenderValues(loaded, values, options, in.Capabilities)
	if err != nil {
		return nil, err
	}
	top["Release"].(map[string]any)["Renew"] = renew
	return top, nil
}

// assemble joins rendered files into a manifest as Helm does, in the order of installation and without the hooks.
func assemble(files map[string]string) (string, []*release.Hook, error) {
	for name := range files {
		if path.Base(name) == notesFile {
			delete(files, name)
		}
	}
	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return "", nil, err
	}

	var manifest strings.Builder
	for _, document := range documents {
		fmt.Fprintf(&manifest, "---\n# Source: %s\n%s\n", document.Name, document.Content)
	}
	return manifest.String(), hooks, nil
}
