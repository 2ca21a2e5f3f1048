package render

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/chartvalues"
)

// OwnValues are the keys that the operator adds to a chart's values, under "operator".
var OwnValues = []string{"managedBy", "rotateCertificates", "rotationGrace"}

// ValuesOf returns the values of the release that a resource's spec asks for. They tell it from one that Helm made.
func (c *Chart) ValuesOf(spec map[string]any) map[string]any {
	return loader.MergeMaps(spec, map[string]any{"operator": map[string]any{"managedBy": c.Settings.Package}})
}

// UnknownValue is a value that nothing reads. Its String method gives a whole sentence or two.
type UnknownValue = chartvalues.Unknown

// UnknownValues returns the values that the chart would pass over in silence, in order. The first call reads every template.
func (c *Chart) UnknownValues(values map[string]any) []UnknownValue { return c.known().Unknown(values) }

// AllValues returns the defaults, and nil for each value that the chart reads and that has none.
func (c *Chart) AllValues() map[string]any {
	all := loader.MergeMaps(c.known().Tree(), c.loaded.Values)
	delete(all, "operator")
	return all
}

func (c *Chart) findKnownValues() *chartvalues.Known {
	upstream, _ := c.load(nil) // Load has shown that it loads

	paths := slices.Clone(c.Settings.LeftOutValues)
	for _, key := range OwnValues {
		paths = append(paths, "operator."+key)
	}
	return chartvalues.Find(chartvalues.Source{Chart: upstream, Overlay: c.overlay, Paths: paths, CompileSchema: compileSchema})
}

// topContext returns the chart as the values shape it, and the "." of its templates.
func (c *Chart) topContext(in Input) (*helmchart.Chart, common.Values, error) {
	wanted, running := c.loaded.Metadata.KubeVersion, in.Capabilities.KubeVersion.String()
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, running) {
		return nil, nil, fmt.Errorf("the chart needs Kubernetes %s, and this is %s", wanted, running)
	}

	values := copyValue(in.Values, asInValuesFile).(map[string]any)
	enabled, err := c.withEnabledSubcharts(values)
	if err != nil {
		return nil, nil, err
	}

	const skipSchema = true
	options := common.ReleaseOptions{Name: in.Release.Name, Namespace: in.Release.Namespace}
	top, err := util.ToRenderValuesWithSchemaValidation(enabled, values, options, in.Capabilities, skipSchema)
	if err != nil {
		return nil, nil, err
	}
	if err := c.checkSchema(enabled, valuesOf(top)); err != nil {
		return nil, nil, err
	}
	return enabled, top, cmp.Or(c.checkFixedValues(valuesOf(top)), c.Settings.FeatureGates.check(valuesOf(top)))
}

func valuesOf(top common.Values) map[string]any { return top["Values"].(common.Values) }

func (c *Chart) withEnabledSubcharts(values map[string]any) (*helmchart.Chart, error) {
	if len(c.loaded.Dependencies()) == 0 {
		return c.loaded, nil
	}

	// Helm prunes and renames subcharts in place.
	own, err := c.load(c.instrumented)
	if err != nil {
		return nil, err
	}
	return own, chartutil.ProcessDependencies(own, values)
}

// checkSchema leaves every refusal to Helm, which compiles the schema each time. That costs more than a render.
func (c *Chart) checkSchema(enabled *helmchart.Chart, values map[string]any) error {
	if len(enabled.Dependencies()) == 0 && c.schema() != nil && c.schema().Validate(values) == nil {
		return nil
	}
	if err := util.ValidateAgainstSchema(enabled, values); err != nil {
		return fmt.Errorf("the chart's schema refuses these values:\n%w", err)
	}
	return nil
}

// compileSchema gives nil if there is no schema that compiles by itself.
func compileSchema(text []byte) *jsonschema.Schema {
	const name = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource(name, document) != nil {
		return nil
	}
	schema, _ := compiler.Compile(name)
	return schema
}

func (c *Chart) checkFixedValues(values map[string]any) error {
	for _, fixed := range c.Settings.FixedValues {
		given, _, _ := unstructured.NestedFieldNoCopy(values, strings.Split(fixed.Path, ".")...)
		if given != nil && asJSON(given) != asJSON(fixed.Value) {
			return fmt.Errorf("%s must stay %s: %s", fixed.Path, asJSON(fixed.Value), fixed.Reason)
		}
	}
	return nil
}

// contextForUpstream copies the top context, since templates may change it. It hides the operator's own values, since a
// chart may write all its values into an object.
func (r *renderer) contextForUpstream() common.Values {
	values := copyValue(valuesOf(r.top), nil).(map[string]any)
	if !r.isPlain {
		hideOwnValues(values, r.Settings.UsesOperatorKey)
	}

	top := maps.Clone(r.top)
	top["Values"], top["Release"] = common.Values(values), copyValue(r.top["Release"], nil)
	return top
}

func hideOwnValues(values map[string]any, isUpstreamsKey bool) {
	own, _ := values["operator"].(map[string]any)
	maps.DeleteFunc(own, func(key string, _ any) bool { return slices.Contains(OwnValues, key) })
	if len(own) == 0 && !isUpstreamsKey {
		delete(values, "operator")
	}
}

// copyValue copies a tree of values, and passes each leaf through convert if there is one.
func copyValue(value any, convert func(any) any) any {
	switch value := value.(type) {
	case common.Values:
		return common.Values(copyValue(map[string]any(value), convert).(map[string]any))
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, child := range value {
			copied[key] = copyValue(child, convert)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, child := range value {
			copied[i] = copyValue(child, convert)
		}
		return copied
	}
	if convert == nil {
		return value
	}
	return convert(value)
}

// asInValuesFile gives a number the type that it has in a values file, which some templates test for.
// A large one stays whole, or it would be printed as 1e+06.
func asInValuesFile(value any) any {
	const large = 1_000_000
	if whole, isWhole := value.(int64); isWhole && -large < whole && whole < large {
		return float64(whole)
	}
	return value
}
