package render_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestOnlyANewTextRotates(t *testing.T) {
	t.Parallel()
	for secret, r := range map[string]*release{"lobby-tls": newSample(t), "arcade-keys": newArcade(t)} {
		r.apply("")
		for _, step := range []struct {
			text    string
			rotates bool
		}{{"a", true}, {"", false}, {"a", false}, {"b", true}, {"a", false}, {"", false}} {
			before := r.secret(secret, "ca.crt")
			r.settle("operator: {rotateCertificates: '" + step.text + "'}")
			if rotated := r.secret(secret, "ca.crt") != before; rotated != step.rotates {
				t.Errorf("%s: %+v", secret, step)
			}
		}
	}
}

func TestAStateWithoutARecordOfItsRotationGainsOne(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	r.apply("operator: {rotateCertificates: a}")
	before := r.served()
	unstructured.RemoveNestedField(r.object("Secret", "sample-certificates").Object, "data", "rotations")

	for _, spec := range []string{"operator: {rotateCertificates: a}", ""} {
		if r.settle(spec); r.served() != before {
			t.Errorf("%q rotates", spec)
		}
	}
}

func TestADamagedStateIsRepairedFromItsBackup(t *testing.T) {
	t.Parallel()
	foreign, _ := fixture.Certificate(t, time.Now().Add(day))
	const spec = "operator: {rotateCertificates: a}"
	for _, r := range []*release{newSample(t), newArcade(t)} {
		r.apply(spec)
		manifest, _, err := r.last.Manifest(r.chart.Name())
		fixture.Must(t, err)
		good := r.last.State
		r.backup = render.StateIn(manifest)

		for key, text := range good {
			if !strings.Contains(text, "-----") && key != "rotations" && key != "server.inputs" {
				continue
			}
			for _, damage := range []string{"", text[:len(text)/2], foreign} {
				r.edit(r.name.Name+"-certificates", key, damage)
				r.apply(spec)
				if diff := cmp.Diff(good, r.last.State); diff != "" {
					t.Fatalf("%s set to %.30q:\n%s", key, damage, diff)
				}
			}
		}
	}
}

func TestADamagedStateIsRepairedFromTheCertificatesInUse(t *testing.T) {
	t.Parallel()
	foreign, _ := fixture.Certificate(t, time.Now().Add(day))
	r := newSample(t)
	r.apply("")
	want := maps.Clone(r.last.State)

	for _, key := range []string{"ca.crt", "server.crt", "server.key", "ca.key"} {
		if key == "ca.key" {
			want[key] = "" // no other copy has it
		}
		for _, damage := range []string{"damaged", foreign} {
			r.edit("sample-certificates", key, damage)
			r.apply("")
			if diff := cmp.Diff(want, r.last.State); diff != "" {
				t.Fatalf("%s set to %.30q:\n%s", key, damage, diff)
			}
		}
	}
}

func TestARemovedKeyIsNotTakenForAUsers(t *testing.T) {
	t.Parallel()
	cfg := configFor("small")
	cfg.Adapt = config.Adapt{SharedSecrets: []string{"cas"}}
	r := newRelease(t, small(`{apiVersion: v1, kind: Secret, metadata: {name: cas}, stringData: {{ toJson .Values.cas }} }`), cfg)
	const before, after = "cas: {kept: a, removed: b}", "cas: {kept: a}"
	r.apply(before)
	r.edit("cas", "added", "c")
	r.apply(before)

	// The controller stores the state, and is killed before it writes the Secret.
	unwritten := r.object("Secret", "cas")
	note, err := json.Marshal(unwritten.Object)
	fixture.Must(t, err)
	unwritten.SetAnnotations(map[string]string{render.AppliedAnnotation: string(note)})
	r.apply(after)
	r.remove("cas")
	r.live = append(r.live, unwritten)

	r.apply(after)
	if diff := cmp.Diff(render.State{"kept": "a", "added": "c"}, render.StateOf(r.object("Secret", "cas").Object)); diff != "" {
		t.Error(diff)
	}
}
