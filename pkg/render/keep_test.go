package render_test

import (
	"fmt"
	"testing"
	"time"
)

func TestGeneratedValuesAreMadeOnceInEachCluster(t *testing.T) {
	t.Parallel()
	kept := func(r *release) []string {
		values := []string{
			r.secret("arcade-scores", "password"),
			r.field("Deployment", "arcade-scores", "spec", "template", "metadata", "annotations", "checksum/keys"),
		}
		for _, key := range []string{"admin", "token", "salt", "player-ada", "player-grace", "ca.crt", "tls.key"} {
			values = append(values, r.secret("arcade-keys", key))
		}
		return values
	}
	seen := func(r *release) string {
		return r.field("ConfigMap", "arcade-config", "data", "phase") + r.field("ConfigMap", "arcade-config", "data", "revision")
	}

	r, elsewhere := newArcade(t), newArcade(t)
	elsewhere.apply("")
	r.settle("")
	first, firstSeen := kept(r), seen(r)
	r.settle("{players: [alan, ada, grace], sessions: {enabled: true}}")

	distinct := map[string]bool{r.secret("arcade-keys", "player-alan"): true, r.secret("arcade-sessions", "password"): true}
	for i, value := range kept(r) {
		if value != first[i] || value == kept(elsewhere)[i] {
			t.Errorf("value %d was %q, is %q, and in another cluster %q", i, first[i], value, kept(elsewhere)[i])
		}
		distinct[value] = true
	}
	if len(distinct) != len(first)+2 {
		t.Error("two calls share a value")
	}
	if got := firstSeen + seen(r); got != "opening1open2" {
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
		"field":    `"{{ now.Unix }}"`,
		"salted":   `{{ htpasswd "a)|}}" "b" | quote }}`,
		"key":      `{{ genPrivateKey "ecdsa" | b64enc }}`,
		"hashed":   `{{ randAlpha 9 | sha256sum | quote }}`,
		"tpl":      `{{ tpl "{{ randAlpha 9 }}" . }}`,
		"nested":   `{{ . | tpl (print "{{ tpl \"{{ randAlpha 9 }}\" . }}") }}`,
		"helper":   `{{ include "drawn" nil }}`,
		"template": `{{ template "drawn" }}`,
		"loop":     `{{ range $i := until 2 -}} {{ randAlpha 4 }} {{- end }}`,
	}
	text := `{{ define "drawn" }}{{ randAlpha 9 }}{{ end }}` + "\napiVersion: v1\nkind: Secret\nmetadata: {name: more}\nstringData:\n"
	for key, call := range calls {
		text += "  " + key + ": " + call + "{{ \"\\n\" }}\n"
	}

	r := newSmall(t, text)
	r.settle("")
	first := map[string]string{}
	for key := range calls {
		first[key] = r.secret("more", key)
	}

	r.now = time.Now().Add(day)
	r.settle("changed: true")
	for key, value := range first {
		if value == "" || r.secret("more", key) != value {
			t.Errorf("%s was %q, and is %q", key, value, r.secret("more", key))
		}
	}
}

func TestAPasswordThatIsGivenOrAddedTakesNoOthers(t *testing.T) {
	t.Parallel()
	r := newSmall(t, `{{ define "password" }}{{ if . }}{{ . }}{{ else }}{{ randAlpha 9 }}{{ end }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData:
  admin: {{ include "password" .Values.admin }}
  user: {{ include "password" .Values.user }}
  {{- range $name, $text := .Values.each }}
  {{ $name }}: {{ tpl $text $ }}
  {{- end }}
  {{- tpl (toYaml .Values.whole) . | nindent 2 }}`)
	passwords := func() string { return fmt.Sprint(r.secret("s", "user"), r.secret("s", "b"), r.secret("s", "d")) }

	const drawn = `'{{ randAlpha 9 }}'`
	r.settle("{each: {b: " + drawn + "}, whole: {d: " + drawn + "}}")
	before := passwords()
	r.settle("{admin: given, each: {a: " + drawn + ", b: " + drawn + "}, whole: {c: " + drawn + ", d: " + drawn + "}}")
	if after := passwords(); after != before {
		t.Errorf("they were %s, and are %s", before, after)
	}
}

func TestOnlyWhatNothingDependsOnIsDrawnAgain(t *testing.T) {
	t.Parallel()
	const (
		pod    = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: %s}}"
		rolled = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {metadata: {annotations: {a: "%s"}}}}}`
	)
	for name, c := range map[string]struct {
		template string
		isNew    bool
	}{
		"a pod's annotation":  {fmt.Sprintf(rolled, "{{ randAlpha 9 }}"), true},
		"one through tpl":     {fmt.Sprintf(rolled, "{{ tpl `{{ uuidv4 }}` . | sha256sum }}"), true},
		"a Job's name":        {`{apiVersion: batch/v1, kind: Job, metadata: {name: "j-{{ randAlpha 9 | lower }}"}}`, true},
		"a date in a setting": {fmt.Sprintf(pod, `{spec: {containers: [{args: ["{{ now }}"]}]}}`), true},
		"a name and its use": {
			`{{ $name := randAlpha 9 }}{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ $name }} }}` + "\n---\n" +
				fmt.Sprintf(pod, `{spec: {volumes: [{configMap: {name: {{ $name }} }}]}}`), true,
		},

		"a password in a variable": {fmt.Sprintf(pod, `{spec: {containers: [{env: [{name: P, value: "{{ randAlpha 9 }}"}]}]}}`), false},
		"an ID in a ConfigMap":     {`{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {id: "{{ uuidv4 }}"}}`, false},
		"a claim's name":           {`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: "{{ randAlpha 9 }}"}}`, false},
		"a selector":               {`{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {selector: {a: "{{ now }}"}}}`, false},
		"a password's checksum": {
			`{{ $drawn := randAlpha 9 }}{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {url: "db://{{ $drawn }}"}}` + "\n---\n" +
				fmt.Sprintf(rolled, "{{ sha256sum $drawn }}"), false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSmall(t, c.template)
			drawn := func() string { return fmt.Sprint(r.live[0].Object) }
			r.settle("")
			first := drawn()

			r.now = time.Now().Add(day)
			r.apply("")
			restarted := drawn()
			r.settle("edited: true")
			if restarted != first || (drawn() != first) != c.isNew {
				t.Errorf("installed %s\nrestarted %s\nedited    %s", first, restarted, drawn())
			}
		})
	}
}
