package render_test

import (
	"slices"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
)

func TestAChartSeesItsOwnObjectsAsTheyWereWhenTheRevisionBegan(t *testing.T) {
	t.Parallel()
	// It forgets to decode what it finds, so each look at its own Secret would change the password.
	r := newSmall(t, `{{ $found := (lookup "v1" "Secret" .Release.Namespace "db").data | default dict }}
{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: {{ $found.password | default "first" | b64enc }} }}`)

	r.settle("")
	r.remove("db")
	r.settle("")
	installed := r.secret("db", "password")
	r.settle("edited: true")
	if edited := r.secret("db", "password"); installed != "first" || edited != "Zmlyc3Q=" {
		t.Errorf("it is %q after the install, and %q after an edit", installed, edited)
	}
}

func TestAnEditedSecretIsLookedUpAgain(t *testing.T) {
	t.Parallel()
	r := newArcade(t)
	r.settle("")
	r.edit("arcade-keys", "token", "rotated by hand")
	r.settle("")
	r.remove("arcade-keys")
	r.settle("")
	if token := r.secret("arcade-keys", "token"); token != "rotated by hand" {
		t.Errorf("the token is %q", token)
	}
}

func TestAnObjectThatIsMadeIfAbsentStaysInTheRelease(t *testing.T) {
	t.Parallel()
	r := newSmall(t, `{{ if not (lookup "v1" "Secret" .Release.Namespace "db") }}
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: {{ randAlpha 9 }} }}{{ end }}`)
	r.settle("")
	if !slices.ContainsFunc(r.live, func(o render.Object) bool { return o.GetName() == "db" }) {
		t.Error("a second render drops it")
	}
}

func TestKeysThatUsersAddToASharedSecretOutliveIt(t *testing.T) {
	t.Parallel()
	r := newSample(t, func(cfg *config.Config) { cfg.Adapt.SharedSecrets = []string{"lobby-tls"} })
	r.settle("")
	r.edit("lobby-tls", "studio.crt", "theirs")
	r.settle("")
	r.remove("lobby-tls")
	r.settle("tls: {generate: false, cert: c, key: k}")

	if added, dropped := r.secret("lobby-tls", "studio.crt"), r.secret("lobby-tls", "ca.crt"); added != "theirs" || dropped != "" {
		t.Errorf("the user's key holds %q, and the one that the chart dropped %q", added, dropped)
	}
}
