// Package render turns a chart and its values into objects. The tool and the controller both use it, so what a release
// analyses is what a cluster gets.
//
// It runs Helm's engine, and adds what an operator needs: a render can be repeated. What a chart generates, such as
// passwords and certificates, is made once and then comes from a State that the caller stores.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/agones-operator/agones-olm/pkg/chartvalues"
)

// Chart is a chart that is ready for many renders.
type Chart struct {
	Settings Settings

	// files are upstream's, and instrumented holds the templates among them as they are run.
	files        map[string][]byte
	instrumented map[string][]byte
	// overlay is as it was written, and overlayParts as it is run.
	overlay      string
	overlayParts map[string]string
	funcs        template.FuncMap
	// isPlain says that it is no operator's chart, and has no settings.
	isPlain bool

	loaded *helmchart.Chart
	schema func() *jsonschema.Schema
	known  func() *chartvalues.Known
}

// Load reads a chart's files. One that has no SettingsFile is a plain Helm chart.
func Load(files map[string][]byte) (*Chart, error) {
	return LoadObserved(files, func(_, text string) string { return text }, nil)
}

// LoadObserved lets a caller see which lines a render reaches: mark adds calls of funcs to a template, and keeps its
// lines where they are.
func LoadObserved(files map[string][]byte, mark func(file, text string) string, funcs template.FuncMap) (*Chart, error) {
	c := &Chart{files: maps.Clone(files), instrumented: map[string][]byte{}, funcs: funcs, isPlain: files[SettingsFile] == nil}
	if !c.isPlain {
		maps.DeleteFunc(c.files, func(name string, _ []byte) bool { return strings.HasPrefix(name, ownDir) })
	}

	var err error
	c.Settings, err = ReadSettings(files)
	if err != nil {
		return nil, err
	}
	if err := c.instrumentTemplates(mark); err != nil {
		return nil, err
	}
	c.overlay = string(files[OverlayFile])
	runnable, _ := instrument(OverlayFile, c.overlay, nil)
	c.overlayParts = overlayParts(runnable, c.instrumented)

	c.loaded, err = c.load(c.instrumented)
	if err != nil {
		return nil, err
	}
	c.schema = sync.OnceValue(func() *jsonschema.Schema { return compileSchema(c.loaded.Schema) })
	c.known = sync.OnceValue(c.findKnownValues)
	return c, nil
}

// ReadSettings returns the settings among a chart's files.
func ReadSettings(files map[string][]byte) (Settings, error) {
	var settings Settings
	text, found := files[SettingsFile]
	if !found {
		return settings, nil
	}
	if err := json.Unmarshal(text, &settings); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", SettingsFile, err)
	}
	return settings, nil
}

// Name is the chart's name.
func (c *Chart) Name() string { return c.loaded.Name() }

// Version is the chart's version, as Chart.yaml spells it.
func (c *Chart) Version() string { return c.loaded.Metadata.Version }

// Defaults are the values in the chart's own values.yaml. The caller must not change them.
func (c *Chart) Defaults() map[string]any { return c.loaded.Values }

// SeesUpgrades reports whether an upgrade may render otherwise than an install with the same values.
func (c *Chart) SeesUpgrades() bool { return c.mentions(lookupCall) || c.mentions(revisionField) }

var (
	lookupCall    = []string{"lookup "}
	revisionField = []string{"IsInstall", "IsUpgrade", "Release.Revision", `"Revision"`}
)

// mentions reports whether a template that writes objects has one of the words.
func (c *Chart) mentions(words []string) bool {
	for file, text := range c.instrumented {
		if !strings.HasSuffix(file, notesFile) && hasAny(text, words) {
			return true
		}
	}
	return false
}

func hasAny(text []byte, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// Stored returns the chart as Helm's record of a revision holds it. The bundle has the CRDs, so they are left out.
func (c *Chart) Stored() *helmchart.Chart {
	stored := &helmchart.Chart{Metadata: c.loaded.Metadata, Lock: c.loaded.Lock, Values: c.loaded.Values, Schema: c.loaded.Schema}
	for _, file := range c.loaded.Templates {
		stored.Templates = append(stored.Templates, &common.File{Name: file.Name, Data: c.files[file.Name]})
	}
	stored.Files = slices.DeleteFunc(slices.Clone(c.loaded.Files), func(f *common.File) bool { return strings.HasPrefix(f.Name, "crds/") })
	return stored
}

// load takes the templates that stand in for upstream's.
func (c *Chart) load(templates map[string][]byte) (*helmchart.Chart, error) {
	var buffered []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		data, isTemplate := templates[name]
		if !isTemplate {
			data = c.files[name]
		}
		buffered = append(buffered, &archive.BufferedFile{Name: name, Data: data})
	}

	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, fmt.Errorf("loading the chart: %w", err)
	}
	return loaded, nil
}

// withTemplates copies a chart and its subcharts, with other templates. A template for which change gives nil is left out.
func withTemplates(chart *helmchart.Chart, change func(owner *helmchart.Chart, file *common.File) *common.File) *helmchart.Chart {
	copied := *chart
	copied.Templates = nil
	for _, file := range chart.Templates {
		if changed := change(chart, file); changed != nil {
			copied.Templates = append(copied.Templates, changed)
		}
	}

	copied.SetDependencies()
	for _, subchart := range chart.Dependencies() {
		copied.AddDependency(withTemplates(subchart, change))
	}
	return &copied
}

// templateName gives a template's path under templates/ or, in a subchart, its whole path. It takes Helm's name for it,
// which begins with the chart's.
func templateName(helmName string) string {
	_, file, _ := strings.Cut(helmName, "/")
	return strings.TrimPrefix(file, templatesDir)
}

const (
	templatesDir = "templates/"
	notesFile    = "NOTES.txt"
)
