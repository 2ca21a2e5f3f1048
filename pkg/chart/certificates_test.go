package chart

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// release renders the adapted sample with real keys, each revision against the objects of the one before.
type release struct {
	t        *testing.T
	cfg      *config.Config
	live     cluster
	revision int
}

func newRelease(t *testing.T) *release {
	t.Parallel()
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	cfg.Adapt.SharedSecrets = []string{"lobby-tls"}
	return &release{t: t, cfg: cfg, live: cluster{lookups: map[Lookup]bool{}}}
}

func (r *release) try(values config.Values) (manifest string, err error) {
	r.t.Helper()
	adapted, err := Adapt(fixture.Sample(r.t, "1.2.0").Files, version.Version{Major: 1, Minor: 2}, r.cfg)
	fixture.Must(r.t, err)
	c, err := load(adapted)
	fixture.Must(r.t, err)
	r.revision++
	rendered, err := render(c, r.cfg, request{values: values, revision: r.revision, funcs: template.FuncMap{"lookup": r.live.lookup}})
	if err != nil {
		return "", err
	}
	manifest, r.live.objects = rendered["sample/templates/release.yaml"], nil
	for _, doc := range documents(manifest) {
		objects, err := parseObjects("", doc)
		fixture.Must(r.t, err)
		r.live.objects = append(r.live.objects, objects...)
	}
	return manifest + rendered["sample/templates/NOTES.txt"], nil
}

func (r *release) apply(values config.Values) string {
	r.t.Helper()
	manifest, err := r.try(values)
	fixture.Must(r.t, err)
	return manifest
}

func (r *release) remove(name string) {
	r.live.objects = slices.DeleteFunc(r.live.objects, func(o *parsed) bool { return o.Name == name })
}

func (r *release) field(kind, name string, keys ...string) string {
	for _, o := range r.live.objects {
		if node := yamldoc.Get(o.node, keys...); o.GVK.Kind == kind && o.Name == name && node != nil {
			return node.Value
		}
	}
	return ""
}

// served returns the CA, the certificate and the pods' stamp, having checked that they fit together.
func (r *release) served() [3]string {
	r.t.Helper()
	pem := func(key string) []byte {
		data, err := base64.StdEncoding.DecodeString(r.field("Secret", "lobby-tls", "data", key))
		fixture.Must(r.t, err)
		return data
	}
	pair, err := tls.X509KeyPair(pem("tls.crt"), pem("tls.key"))
	fixture.Must(r.t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem("ca.crt"))
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "lobby." + r.cfg.API.Namespace + ".svc"})
	fixture.Must(r.t, err)
	return [3]string{string(pem("ca.crt")), string(pem("tls.crt")), r.field("Deployment", "lobby-server", "spec", "template", "metadata", "annotations", "example.com/revision")}
}

func TestCertificatesLastUntilTheyMustChange(t *testing.T) {
	r := newRelease(t)
	first := r.apply(nil)
	before := r.served()
	step := func(why string, values config.Values, want [3]bool) {
		t.Helper()
		manifest := r.apply(values)
		after := r.served()
		if got := [3]bool{after[0] != before[0], after[1] != before[1], after[2] != before[2]}; got != want || r.apply(values) != manifest {
			t.Errorf("%s: CA, certificate and stamp changed: %v, want %v; or it does not settle", why, got, want)
		}
		before = after
	}
	if r.apply(nil) != first {
		t.Error("an upgrade differs from the install")
	}
	step("another value", config.Values{"replicas": 9}, [3]bool{})
	r.remove("lobby-tls")
	step("the served Secret is deleted", nil, [3]bool{})
	// Only the certificate's name depends on the namespace, so moving the objects stands for a changed address.
	move := func(namespace string) {
		r.cfg.API.Namespace = namespace
		for _, o := range r.live.objects {
			o.Namespace = namespace
		}
	}
	move("second")
	step("another name", nil, [3]bool{false, true, true})
	r.remove("sample-certificates")
	step("the kept Secret is deleted", nil, [3]bool{})
	move("third")
	step("another name, with the CA's key lost", nil, [3]bool{true, true, true})
	step("rotation", config.Values{}.With("operator.rotateCertificates", "now"), [3]bool{true, true, true})
}

func TestDeleteHookWaitsForAnUpgradeAndShowsInTheManifest(t *testing.T) {
	r, armed := newRelease(t), config.Values{}.With("crds.cleanupOnDelete", true)
	var digests []string
	for i, c := range []struct {
		values config.Values
		hook   bool
	}{{armed, false}, {armed, true}, {nil, false}} {
		manifest := r.apply(c.values)
		if strings.Contains(manifest, "tools/kubectl:1.34") != c.hook || strings.HasSuffix(manifest, "delete hook armed") != c.hook {
			t.Errorf("revision %d:\n%s", i+1, manifest)
		}
		digests = append(digests, r.field("ConfigMap", "sample-operator-state", "data", "hooks"))
	}
	if digests[0] == digests[1] || digests[0] != digests[2] {
		t.Errorf("digests of the hooks: %v", digests)
	}
}

func TestValuesThatAreRefused(t *testing.T) {
	r := newRelease(t)
	for want, values := range map[string]config.Values{
		"crds.install must stay false":  config.Values{}.With("crds.install", true),
		"crds.maxPlayers must stay 100": config.Values{}.With("crds.maxPlayers", 5),
		"no certificate is given":       config.Values{}.With("tls.generate", false).With("tls.cert", "only this"),
	} {
		if _, err := r.try(values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRewrittenImagesYieldToValues(t *testing.T) {
	r := newRelease(t)
	r.cfg.Images.Mirrors = []config.Mirror{{Source: "registry.example.com/sample", Mirror: "mirror.example.com/m"}}
	for registry, want := range map[string]string{
		"registry.example.com/sample":  "mirror.example.com/m/lobby-server:1.2.0",
		"registry.example.com/sample2": "registry.example.com/sample2/lobby-server:1.2.0",
	} {
		if manifest := r.apply(config.Values{}.With("image.registry", registry)); !strings.Contains(manifest, want) {
			t.Errorf("no %s in:\n%s", want, manifest)
		}
	}
}
