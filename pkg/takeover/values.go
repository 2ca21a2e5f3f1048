package takeover

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// Source is the operator's chart of the version that runs, and the cluster that it runs on.
type Source struct {
	Config       *config.Config
	Chart        fileset.Set
	Cluster      render.Lookuper
	Capabilities *common.Capabilities
}

// Values returns the spec with which the operator carries the release on, and a sentence for each value that it leaves out.
func (r Running) Values(ctx context.Context, s Source) (spec config.Values, notes []string, err error) {
	// A schema would refuse the markers with which values are traced. The preview comes later, and has it.
	files := maps.Clone(s.Chart)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return path.Base(name) == "values.schema.json" })
	chart, err := render.Load(files)
	if err != nil {
		return nil, nil, err
	}
	renderer := newRenderer(chart, r.NamespacedName, s)

	if r.Revision != nil {
		spec = r.Revision.Values.Merged(nil)
	} else {
		spec, err = infer(ctx, renderer, s.Config.Adapt.Edits)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("working out the values from the objects: %w", err)
	}

	leaveOut := func(path, reason string) {
		if _, isSet := spec.Get(path); isSet {
			spec, notes = without(spec, strings.Split(path, ".")), append(notes, fmt.Sprintf("%s is left out: %s", path, reason))
		}
	}
	leaveOut(s.Config.CRDs.Switch, "the CRDs come with the operator")
	if isArmed, _ := spec.Get(s.Config.Install.DeleteHook); isArmed == true {
		spec, notes = spec.With(s.Config.Install.DeleteHook, false), append(notes, s.Config.Install.DeleteHook+" is turned off, so that no removal deletes your objects")
	}
	if tag, _ := spec.Get(s.Config.Chart.TagValue); strings.TrimPrefix(fmt.Sprint(tag), "v") == r.Version.String() {
		leaveOut(s.Config.Chart.TagValue, "the images then follow upgrades")
	}
	for _, unknown := range chart.UnknownValues(spec) {
		leaveOut(unknown.Path, unknown.String())
	}
	for path := renderer.packagedKeySwitch(ctx, spec); path != ""; path = renderer.packagedKeySwitch(ctx, spec) {
		leaveOut(path, "it uses a key that upstream publishes, so the operator makes a new one")
	}
	return spec, notes, nil
}

// packagedKeySwitch finds the value that has the chart fall back on a packaged key. The config's remedy names it.
func (r *renderer) packagedKeySwitch(ctx context.Context, spec config.Values) string {
	_, err := r.render(ctx, spec)
	if err == nil || !slices.ContainsFunc(r.chart.Settings.DroppedFiles, func(f render.DroppedFile) bool { return f.Instead == err.Error() }) {
		return ""
	}
	for word := range strings.FieldsSeq(err.Error()) {
		if value, _ := spec.Get(word); value == false {
			return word
		}
	}
	return ""
}

// without also removes the mappings that are left empty.
func without(values config.Values, keys []string) config.Values {
	left := values.Merged(nil)
	unstructured.RemoveNestedField(left, keys...)
	if parent := keys[:len(keys)-1]; len(parent) > 0 {
		siblings, _, _ := unstructured.NestedFieldNoCopy(left, parent...)
		if siblings, _ := siblings.(map[string]any); len(siblings) == 0 {
			return without(left, parent)
		}
	}
	return left
}
