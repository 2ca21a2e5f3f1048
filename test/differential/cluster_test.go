//go:build real

package differential

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"testing"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// cluster holds what Helm's own engine renders from a first-generation chart, with real keys.
type cluster struct {
	chart   fileset.Set
	objects map[string]render.Object
	notes   string
}

func keyOf(kind string, name types.NamespacedName) string { return kind + " " + name.String() }

func keyOfObject(o render.Object, namespace string) string {
	return keyOf(o.GetKind(), types.NamespacedName{Namespace: cmp.Or(o.GetNamespace(), namespace), Name: o.GetName()})
}

func (c *cluster) Lookup(_ context.Context, q render.Query) (map[string]any, error) {
	for _, o := range c.objects {
		inNamespace := o.GetNamespace() == "" || o.GetNamespace() == q.Namespace
		if o.GetKind() == q.Kind && o.GetName() == q.Name && inNamespace && o.Hook() == "" {
			return o.AsStored().DeepCopy().Object, nil
		}
	}
	if q.Kind == "Namespace" {
		return map[string]any{"metadata": map[string]any{"name": q.Name}}, nil
	}
	return map[string]any{}, nil
}

// settle renders twice, as the controller of that time did, since only an upgrade had the delete hooks.
func (c *cluster) settle(t *testing.T, release types.NamespacedName, values map[string]any, capabilities *common.Capabilities) {
	for range 2 {
		files := c.renderFiles(t, release, values, capabilities)
		c.objects = map[string]render.Object{}
		for name, text := range files {
			if path.Base(name) == "NOTES.txt" {
				c.notes = text
				continue
			}
			for _, document := range releaseutil.SplitManifests(text) {
				c.add(t, document+"\n", release.Namespace)
			}
		}
	}
}

func (c *cluster) add(t *testing.T, document, namespace string) {
	text, err := yaml.YAMLToJSON([]byte(document))
	fixture.Must(t, err)
	if string(text) == "null" {
		return
	}
	decoded, err := runtime.Decode(unstructured.UnstructuredJSONScheme, text)
	fixture.Must(t, err)

	list, isList := decoded.(*unstructured.UnstructuredList)
	if !isList {
		list = &unstructured.UnstructuredList{Items: []unstructured.Unstructured{*decoded.(*unstructured.Unstructured)}}
	}
	for _, item := range list.Items {
		o := render.Object{Unstructured: &item}
		c.objects[keyOfObject(o, namespace)] = o
	}
}

func (c *cluster) renderFiles(t *testing.T, release types.NamespacedName, spec map[string]any, capabilities *common.Capabilities) map[string]string {
	var buffered []*archive.BufferedFile
	for _, name := range c.chart.Names() {
		buffered = append(buffered, &archive.BufferedFile{Name: name, Data: c.chart[name]})
	}
	chart, err := loader.LoadFiles(buffered)
	fixture.Must(t, err)

	// That controller gave the second driver's charts their numbers as a values file has them.
	values := runtime.DeepCopyJSON(spec)
	if c.chart["templates/_render.tpl"] != nil {
		text, err := yaml.Marshal(spec)
		fixture.Must(t, err)
		fixture.Must(t, yaml.Unmarshal(text, &values))
	}
	fixture.Must(t, chartutil.ProcessDependencies(chart, values))
	options := common.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: c.notes == "", IsUpgrade: c.notes != ""}
	top, err := util.ToRenderValues(chart, values, options, capabilities)
	fixture.Must(t, err)
	top["Release"].(map[string]any)["Renew"] = []string{}

	files, err := engine.Engine{CustomTemplateFuncs: template.FuncMap{
		"lookup": func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			return c.Lookup(t.Context(), render.Query{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name})
		},
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
	}}.RenderWithContext(t.Context(), chart, top)
	fixture.Must(t, err)
	return files
}
