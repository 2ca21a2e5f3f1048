//go:build real

// Package render checks what the engine refuses and renders on the real charts, with no cluster.
package render

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var all = flag.Bool("all", false, "take every Agones version")

const newest = "1.60.0"

// agones is one version, rendered each time against the objects of the render before.
type agones struct {
	t        *testing.T
	cfg      *config.Config
	version  version.Version
	upstream fileset.Set
	chart    *render.Chart

	// later is how far the clock is ahead.
	later time.Duration
	last  *render.Result
	live  []render.Object
}

func eachVersion(t *testing.T, test func(t *testing.T, a *agones)) {
	versions := []string{"1.11.0", "1.19.0", "1.33.0", "1.47.0", newest}
	if *all {
		archives, err := filepath.Glob(data.Path("agones-charts", "*.tgz"))
		fixture.Must(t, err)
		versions = nil
		for _, archive := range archives {
			versions = append(versions, strings.TrimSuffix(strings.TrimPrefix(filepath.Base(archive), "agones-"), ".tgz"))
		}
	}

	for _, v := range versions {
		t.Run(v, func(t *testing.T) {
			t.Parallel()
			if a := newAgones(t, v); a.chart != nil {
				test(t, a)
			}
		})
	}
}

func unpack(t *testing.T, folder, name, v string) fileset.Set {
	archive, err := os.ReadFile(data.Path(folder, name+"-"+v+".tgz"))
	fixture.Must(t, err)
	return fixture.Unpack(t, name, v, archive).Files
}

// newAgones has no chart for a version that is too old to be released.
func newAgones(t *testing.T, v string) *agones {
	a := &agones{t: t, upstream: unpack(t, "agones-charts", "agones", v)}
	var err error
	a.cfg, err = config.Load(t.TempDir(), "agones")
	fixture.Must(t, err)
	a.version, err = version.ParseUpstream(v)
	fixture.Must(t, err)
	if chart.Obsolete(a.upstream, a.cfg) {
		return a
	}

	adapted, err := chart.Adapt(a.upstream, a.version, a.cfg)
	fixture.Must(t, err)
	a.chart, err = render.Load(adapted)
	fixture.Must(t, err)
	return a
}

func (a *agones) isAtLeast(minor uint64) bool { return a.version.Line().Minor >= minor }

func (a *agones) Lookup(_ context.Context, q render.Query) (map[string]any, error) {
	if o := a.find(q.Kind, q.Name); o != nil {
		return o.Object, nil
	}
	return nil, nil
}

func (a *agones) find(kind, name string) *render.Object {
	if i := slices.IndexFunc(a.live, func(o render.Object) bool { return o.GetKind() == kind && o.GetName() == name }); i >= 0 {
		return &a.live[i]
	}
	return nil
}

func (a *agones) render(values config.Values) (*render.Result, error) {
	in, err := chart.InputFor(config.Profile{Values: values}, a.chart.Settings.CRDs, a.version, a.cfg)
	fixture.Must(a.t, err)
	in.Values, in.Now, in.Cluster, in.Generator = a.chart.ValuesOf(in.Values), time.Now().Add(a.later), a, render.Random{}
	if a.last != nil {
		secret, _ := a.Lookup(a.t.Context(), render.Query{Kind: "Secret", Name: render.StateSecret(in.Release).Name})
		in.IsUpgrade, in.Notes, in.State = true, a.last.Notes, render.StateOf(secret)
	}
	return a.chart.Render(a.t.Context(), in)
}

func (a *agones) apply(values config.Values) {
	a.t.Helper()
	result, err := a.render(values)
	fixture.Must(a.t, err)

	a.last, a.live = result, nil
	for _, o := range result.Objects {
		o.Unstructured = o.AsStored().DeepCopy()
		a.live = append(a.live, o)
	}
}

func (a *agones) expectRefusal(values config.Values, want string) {
	a.t.Helper()
	if _, err := a.render(values); err == nil || !strings.Contains(err.Error(), want) {
		a.t.Errorf("%.200v: got %v, want %q", values, err, want)
	}
}

func parse(t *testing.T, text string) config.Values {
	t.Helper()
	var values config.Values
	fixture.Must(t, yaml.Unmarshal([]byte(text), &values))
	return values
}

func with(path string, value any) config.Values { return config.Values{}.With(path, value) }
