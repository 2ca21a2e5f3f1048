package chart

import (
	"maps"
	"strings"
	"testing"
	"text/template"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
	"github.com/agones-operator/agones-olm/test/arcade"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// arcadeRelease renders the arcade chart with Helm's real generators, as the controller does.
type arcadeRelease struct {
	t        *testing.T
	cfg      *config.Config
	files    map[string][]byte
	live     cluster
	revision int
}

func newArcadeRelease(t *testing.T, chart fixture.Chart, generating ...string) *arcadeRelease {
	cfg := &config.Config{Chart: config.Chart{Name: "arcade"}, API: config.API{Namespace: "games"}}
	cfg.Kubernetes = []config.Kubernetes{{Min: version.Line{Major: 1, Minor: 30}, Max: version.Line{Major: 1, Minor: 34}}}
	cfg.CRDs = config.CRDs{Anywhere: true, Switch: "crds.install"}
	cfg.Adapt.Generated = append(generating, "secret.yaml", "hooks.yaml", "config.yaml",
		"charts/cache/templates/secret.yaml", "charts/toolbox/templates/_toolbox.tpl")

	files, err := Adapt(chart.Files, version.Version{Minor: 4}, cfg)
	fixture.Must(t, err)
	return &arcadeRelease{t: t, cfg: cfg, files: files, live: cluster{namespace: "games", lookups: map[Lookup]bool{}}}
}

// apply returns every value of a Secret or ConfigMap, and every checksum on a pod, by NAME/KEY.
func (r *arcadeRelease) apply(values config.Values) map[string]string {
	r.t.Helper()
	c, err := load(r.files)
	fixture.Must(r.t, err)
	r.revision++
	rendered, err := render(c, r.cfg, request{values: values, revision: r.revision, asController: true, funcs: template.FuncMap{"lookup": r.live.lookup}})
	fixture.Must(r.t, err)

	r.live.objects = nil
	for _, doc := range documents(rendered["arcade/templates/release.yaml"]) {
		objects, err := parseObjects("", doc)
		fixture.Must(r.t, err)
		r.live.objects = append(r.live.objects, objects...)
	}

	found := map[string]string{}
	for _, o := range r.live.objects {
		for _, path := range []string{"data", "stringData", "spec template metadata annotations"} {
			var pairs map[string]string
			if node := yamldoc.Get(o.node, strings.Fields(path)...); node != nil {
				fixture.Must(r.t, node.Decode(&pairs))
			}
			for key, value := range pairs {
				found[o.Name+"/"+key] = value
			}
		}
	}
	return found
}

func TestGeneratedValuesAreMadeOnceInEachCluster(t *testing.T) {
	t.Parallel()
	r := newArcadeRelease(t, arcade.Chart(t))
	first := r.apply(nil)
	if again := r.apply(nil); !maps.Equal(first, again) {
		t.Errorf("a second render differs:\n%v\n%v", first, again)
	}

	changed := r.apply(config.Values{"players": []any{"alan", "ada", "grace"}, "sessions": map[string]any{"enabled": true}})
	elsewhere := newArcadeRelease(t, arcade.Chart(t)).apply(nil)
	distinct := map[string]bool{changed["arcade-keys/player-alan"]: true, changed["arcade-sessions/password"]: true}
	kept := []string{
		"arcade-keys/admin", "arcade-keys/token", "arcade-keys/salt", "arcade-keys/player-ada", "arcade-keys/player-grace",
		"arcade-keys/ca.crt", "arcade-keys/tls.key", "arcade-scores/password", "arcade-scores/checksum/keys",
	}
	for _, key := range kept {
		if changed[key] != first[key] || elsewhere[key] == first[key] {
			t.Errorf("%s was %q, is %q, and in another cluster %q", key, first[key], changed[key], elsewhere[key])
		}
		distinct[first[key]] = true
	}
	if len(distinct) != len(kept)+2 {
		t.Error("two calls share a value")
	}

	if got := first["arcade-config/phase"] + first["arcade-config/revision"] + changed["arcade-config/phase"] + changed["arcade-config/revision"]; got != "opening1open2" {
		t.Errorf("the chart saw %s", got)
	}
}

func TestEachWayToCallAGeneratorIsKept(t *testing.T) {
	t.Parallel()
	calls := map[string]string{
		"piped":    `{{ 9 | randNumeric | quote }}`,
		"argument": `{{ printf "%s-%s" uuidv4 (randAlpha 4) | quote }}`,
		"trimmed":  `{{ randAscii (add 3 4 | int) | b64enc -}}`,
		"number":   `"{{ add (randInt 0 1000000000) 1 }}"`,
		"date":     `{{ now | unixEpoch | quote }}`,
		"salted":   `{{ htpasswd "a)|}}" "b" | quote }}`,
		"key":      `{{ genPrivateKey "ecdsa" | b64enc }}`,
	}
	text := "apiVersion: v1\nkind: Secret\nmetadata: {name: more}\nstringData:\n"
	for key, call := range calls {
		text += "  " + key + ": " + call + "{{ \"\\n\" }}\n"
	}

	r := newArcadeRelease(t, arcade.Chart(t).With("templates/more.yaml", text), "more.yaml")
	first, second := r.apply(nil), r.apply(config.Values{"greeting": "changed"})
	for key := range calls {
		if value := first["more/"+key]; value == "" || second["more/"+key] != value {
			t.Errorf("%s was %q, and is %q", key, value, second["more/"+key])
		}
	}
}
