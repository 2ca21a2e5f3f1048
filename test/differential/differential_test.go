//go:build real

// Package differential checks that the engine takes over what the templates of the first-generation operators have left
// in clusters: on their state it renders the same objects, and generates nothing.
package differential

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/chartrepo"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/arcade"
	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

var all = flag.Bool("all", false, "take every Agones version and all six public charts")

var earlier = harness.TemplateEngineRelease

func TestMain(m *testing.M) { harness.Main(m, earlier.Build) }

func TestAgones(t *testing.T) {
	ranges := []string{"1.11.0", "1.60.0"}
	if *all {
		ranges = []string{">=1.11.0"}
	}
	for _, versions := range ranges {
		compareVersions(t, harness.PublishInTurn(t, earlier.Runs(t, harness.RealCharts(versions))))
	}
}

func TestOtherCharts(t *testing.T) {
	repositories := map[string]string{"arcade": fixture.Repository(t, arcade.Chart(t))}
	if *all {
		for name := range strings.FieldsSeq("cert-manager external-secrets keda kueue metrics-server podinfo") {
			repositories[name] = harness.Shared(data.OtherCharts)
		}
	}

	for name, repository := range repositories {
		released, _, err := harness.Scaffold(t, earlier.Tool(), name, repository)
		fixture.Must(t, err)
		compareVersions(t, released)
	}
}

// compareVersions takes the project as the earlier release has left it.
func compareVersions(t *testing.T, released harness.Release) {
	cfg, err := config.Load(released.Dir, released.Product.Name)
	fixture.Must(t, err)
	store, err := chartrepo.OpenStore(released.Dir, cfg.Chart)
	fixture.Must(t, err)

	for _, locked := range store.Locked {
		t.Run(fmt.Sprint(cfg.Chart.Name, "-", locked.Version), func(t *testing.T) {
			t.Parallel()
			upstream, err := store.Files(locked)
			fixture.Must(t, err)
			adapted, err := chart.Adapt(upstream, locked.Version, cfg)
			fixture.Must(t, err)
			ours, err := render.Load(adapted)
			fixture.Must(t, err)

			// Each profile is an edit of the one before, so the state has a history.
			c := &cluster{chart: publishedChart(t, released, cfg, locked.Version), objects: map[string]render.Object{}}
			profiles, err := chart.Profiles(adapted, locked.Version, cfg)
			fixture.Must(t, err)
			for _, profile := range profiles {
				in, err := chart.InputFor(profile, ours.Settings.CRDs, locked.Version, cfg)
				fixture.Must(t, err)
				in.Values = ours.ValuesOf(in.Values)
				c.settle(t, in.Release, in.Values, in.Capabilities)
				compare(t, profile.Name, ours, in, c)
			}
		})
	}
}

func publishedChart(t *testing.T, released harness.Release, cfg *config.Config, v version.Version) fileset.Set {
	image := fixture.Pull(t, cfg.OperatorRepository(released.Registry)+":v"+v.String(), runtime.GOARCH)
	files, err := oci.OwnFiles(image)
	fixture.Must(t, err)
	return operator.Chart(files, cfg)
}

func compare(t *testing.T, profile string, ours *render.Chart, in render.Input, c *cluster) {
	stateKey := keyOf("Secret", render.StateSecret(in.Release))
	var stored map[string]any
	if secret, found := c.objects[stateKey]; found {
		stored = secret.Object
	}

	in.IsUpgrade, in.Notes, in.State = true, c.notes, render.StateOf(stored)
	in.Now, in.Cluster, in.Generator = time.Now(), c, noGenerator{}
	result, err := ours.Render(t.Context(), in)
	if err != nil {
		t.Fatalf("%s: %v", profile, err)
	}

	want, got := map[string]any{}, map[string]any{}
	for key, o := range c.objects {
		want[key] = asCompared(o)
	}
	for _, o := range result.Objects {
		got[keyOfObject(o, in.Release.Namespace)] = asCompared(o)
	}
	delete(got, keyOf("NetworkPolicy", types.NamespacedName{Namespace: in.Release.Namespace, Name: "agones-allocator"})) // the overlay's, and new
	// The ConfigMap served only the stock runtime, and the state is compared below.
	delete(want, keyOf("ConfigMap", types.NamespacedName{Namespace: in.Release.Namespace, Name: in.Release.Name + "-operator-state"}))
	delete(want, stateKey)
	delete(got, stateKey)

	// The state may gain its revision, and what the chart has looked up.
	state := maps.Clone(result.State)
	maps.DeleteFunc(state, func(key, _ string) bool {
		_, wasThere := in.State[key]
		return !wasThere && (strings.HasPrefix(key, "revision") || strings.HasPrefix(key, "lookup."))
	})
	if diff := cmp.Diff(want, got) + cmp.Diff(in.State, state, cmpopts.EquateEmpty()) + cmp.Diff(c.notes, result.Notes); diff != "" {
		t.Errorf("%s (-templates +engine):\n%s", profile, diff)
	}
}

// asCompared leaves out the policy that the templates gave each delete hook. The controller now clears those away itself.
func asCompared(o render.Object) map[string]any {
	stored := o.AsStored().DeepCopy()
	if strings.Contains(o.Hook(), "delete") {
		unstructured.RemoveNestedField(stored.Object, "metadata", "annotations", "helm.sh/hook-delete-policy")
	}
	// The controller's strategy has changed too, which rolls no pod.
	if o.GetKind() == "Deployment" && o.GetName() == "agones-controller" {
		unstructured.RemoveNestedField(stored.Object, "spec", "strategy")
	}
	return stored.Object
}

type noGenerator struct{}

var errGenerates = errors.New("nothing may be generated")

func (noGenerator) Value(string, []any) (string, error) { return "", errGenerates }

func (noGenerator) KeyPair(string, []any) (render.KeyPair, error) {
	return render.KeyPair{}, errGenerates
}
