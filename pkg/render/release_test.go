package render_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/arcade"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var capabilities = &common.Capabilities{KubeVersion: common.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}}

// release renders a chart with real keys, each time against the objects of the render before, as the controller does.
type release struct {
	t     *testing.T
	chart *render.Chart
	name  types.NamespacedName
	// now is the real time unless it is set.
	now time.Time

	live   []render.Object
	last   *render.Result
	cache  *render.Cache
	backup render.State
}

func newRelease(t *testing.T, upstream fixture.Chart, cfg *config.Config) *release {
	t.Helper()
	v, err := version.ParseUpstream(upstream.Version)
	fixture.Must(t, err)
	adapted, err := chart.Adapt(upstream.Files, v, cfg)
	fixture.Must(t, err)
	loaded, err := render.Load(adapted)
	fixture.Must(t, err)
	return &release{t: t, chart: loaded, name: types.NamespacedName{Namespace: cfg.API.Namespace, Name: cfg.Chart.Name}}
}

func newSample(t *testing.T, change ...func(*config.Config)) *release {
	t.Helper()
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	for _, each := range change {
		each(cfg)
	}
	return newRelease(t, fixture.Sample(t, "1.2.0"), cfg)
}

func configFor(name string) *config.Config {
	return &config.Config{
		Package: name + "-operator", Chart: config.Chart{Name: name}, API: config.API{Namespace: "games"},
		Kubernetes: []config.Kubernetes{{Min: version.Line{Major: 1, Minor: 30}, Max: version.Line{Major: 1, Minor: 34}}},
	}
}

func newArcade(t *testing.T) *release {
	t.Helper()
	cfg := configFor("arcade")
	cfg.CRDs = config.CRDs{Anywhere: true, Switch: "crds.install"}
	return newRelease(t, arcade.Chart(t), cfg)
}

// small is a chart of one template.
func small(template string) fixture.Chart {
	chart := fixture.Chart{Name: "small", Version: "1.0.0", Files: map[string][]byte{}}
	return chart.With("Chart.yaml", "{apiVersion: v2, name: small, version: 1.0.0}").With("templates/all.yaml", template)
}

func newSmall(t *testing.T, template string) *release {
	t.Helper()
	return newRelease(t, small(template), configFor("small"))
}

func (r *release) Lookup(_ context.Context, q render.Query) (map[string]any, error) {
	for _, o := range r.live {
		if o.GetKind() == q.Kind && o.GetName() == q.Name && o.Hook() == "" {
			return o.Object, nil
		}
	}
	return nil, nil
}

// try takes the spec as YAML.
func (r *release) try(spec string) error {
	r.t.Helper()
	text, err := yaml.YAMLToJSON([]byte(cmp.Or(spec, "{}")))
	fixture.Must(r.t, err)
	var values map[string]any
	fixture.Must(r.t, utiljson.Unmarshal(text, &values))

	in := render.Input{
		Release: r.name, Values: r.chart.ValuesOf(values), Capabilities: capabilities,
		Now: cmp.Or(r.now, time.Now()), Cluster: r, Generator: render.Random{}, Cache: r.cache, Backup: r.backup,
	}
	if r.last != nil {
		secret, _ := r.Lookup(r.t.Context(), render.Query{Kind: "Secret", Name: render.StateSecret(r.name).Name})
		in.IsUpgrade, in.Notes, in.State = true, r.last.Notes, render.StateOf(secret)
	}
	result, err := r.chart.Render(r.t.Context(), in)
	if err != nil {
		return err
	}

	r.last, r.live = result, nil
	for _, o := range result.Objects {
		o.Unstructured = o.AsStored().DeepCopy()
		r.live = append(r.live, o)
	}
	return nil
}

// apply returns the manifest with the hooks and the notes.
func (r *release) apply(spec string) string {
	r.t.Helper()
	fixture.Must(r.t, r.try(spec))
	manifest, hooks, err := r.last.Manifest(r.chart.Name())
	fixture.Must(r.t, err)
	for _, hook := range hooks {
		manifest += hook.Manifest
	}
	return manifest + r.last.Notes
}

// settle applies a spec, and checks that a restart would change nothing.
func (r *release) settle(spec string) {
	r.t.Helper()
	if first, second := r.apply(spec), r.apply(spec); first != second {
		r.t.Errorf("a second render differs:\n%s\n\n%s", first, second)
	}
}

func (r *release) remove(name string) {
	r.live = slices.DeleteFunc(r.live, func(o render.Object) bool { return o.GetName() == name })
}

// object finds the first object of a kind whose name starts so.
func (r *release) object(kind, name string) render.Object {
	r.t.Helper()
	i := slices.IndexFunc(r.live, func(o render.Object) bool { return o.GetKind() == kind && strings.HasPrefix(o.GetName(), name) })
	if i < 0 {
		r.t.Fatalf("there is no %s %s", kind, name)
	}
	return r.live[i]
}

func (r *release) field(kind, name string, path ...string) string {
	r.t.Helper()
	text, _, _ := unstructured.NestedString(r.object(kind, name).Object, path...)
	return text
}

func (r *release) secret(name, key string) string {
	r.t.Helper()
	data, err := base64.StdEncoding.DecodeString(r.field("Secret", name, "data", key))
	fixture.Must(r.t, err)
	return string(data)
}

// edit changes a live Secret, as a user would.
func (r *release) edit(name, key, value string) {
	r.t.Helper()
	fixture.Must(r.t, unstructured.SetNestedField(r.object("Secret", name).Object, base64.StdEncoding.EncodeToString([]byte(value)), "data", key))
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
