package cli_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/fixture/sigstore"
)

const (
	ourWorkflow   = "https://ci.example.com/studio/operator/release.yaml@refs/heads/main"
	otherWorkflow = "https://ci.example.com/stranger/operator/release.yaml@refs/heads/main"
)

func (p publisher) keyless(instance *sigstore.Instance, args ...string) outcome {
	p.t.Helper()
	return p.run(slices.Concat(args, []string{"--sign-keyless"}, instance.SigningFlags())...)
}

func TestOnlyTheIdentityThatSignedIsAccepted(t *testing.T) {
	p, instance := newPublisher(t, bareCatalog), sigstore.New(t)
	instance.LogIn(t, ourWorkflow)
	p.keyless(instance, "release", "--versions=1.0.0").expect(t, 0, ourWorkflow+" from "+sigstore.Issuer, "")

	logged := instance.Entries.Load()
	p.keyless(instance, "release", "--versions=1.0.0").expect(t, 0, "nothing new", "")
	if certificates := instance.Certificates.Load(); certificates != 2 || instance.Entries.Load() != logged {
		t.Errorf("two runs took %d certificates, and the idle one logged %d entries", certificates, instance.Entries.Load()-logged)
	}

	commands := [][]string{{"verify"}, {"install", "-o", "yaml", "--via", "manifests"}, {"mirror", p.registry, "oci:" + p.dir + "/transfer"}}
	for _, command := range commands {
		for _, wrong := range [][]string{
			instance.VerifyingFlags(otherWorkflow),
			append(instance.VerifyingFlags(ourWorkflow), "--certificate-oidc-issuer=https://other.example.com"),
			sigstore.New(t).VerifyingFlags(ourWorkflow),
		} {
			if o := p.run(append(command, wrong...)...); o.status != 1 || !strings.Contains(o.stdout+o.stderr, "is unsigned") {
				t.Errorf("%s with %s: %+v", command[0], wrong, o)
			}
		}
		p.run(append(command, instance.VerifyingFlags(ourWorkflow)...)...).expect(t, 0, "", "")
	}
	p.run(append([]string{"verify", "--registry=oci:" + p.dir + "/transfer"}, instance.VerifyingFlags(ourWorkflow)...)...).expect(t, 0, "ours are signed", "")

	p.run("release").expect(t, 1, "", "give --sign-key or --sign-keyless")
	t.Setenv("SIGSTORE_ID_TOKEN", sigstore.Token(otherWorkflow))
	p.keyless(instance, "release").expect(t, 1, "", "and this one is "+otherWorkflow)
}

func TestALongRunRenewsItsCertificate(t *testing.T) {
	p, instance := newPublisher(t, bareCatalog), sigstore.New(t)
	instance.LogIn(t, ourWorkflow)
	instance.Lifetime = 100 * time.Second

	p.keyless(instance, "release", "--versions=1.0.0").expect(t, 0, "Published:", "")
	p.run(append([]string{"verify"}, instance.VerifyingFlags(ourWorkflow)...)...).expect(t, 0, "ours are signed", "")
	if instance.Certificates.Load() < 2 {
		t.Error("a certificate that was about to end was kept")
	}
}

func TestSigningSaysWhatItLacks(t *testing.T) {
	p, instance := newPublisher(t, bareCatalog), sigstore.New(t)
	t.Setenv("SIGSTORE_ID_TOKEN", "")
	t.Setenv("ACTIONS_ID_TOKEN_REQUEST_URL", "")
	p.keyless(instance, "release").expect(t, 1, "", "id-token: write")
	p.keyless(instance, "release", "--sign-key", p.key).expect(t, 2, "", "either --sign-key or --sign-keyless")
	p.run("release", "--sign-keyless", "--trusted-root", instance.TrustedRoot).expect(t, 2, "", "needs both")
	p.run("verify", "--certificate-identity", ourWorkflow).expect(t, 2, "", "certificate-oidc-issuer")
	p.run("verify", "--trusted-root", instance.TrustedRoot).expect(t, 2, "", "needs --certificate-identity")

	instance.LogIn(t, ourWorkflow)
	fixture.WriteFile(t, instance.TrustedRoot, "\ufeff"+strings.ReplaceAll(fixture.ReadFile(t, instance.TrustedRoot), ",", ",\r\n"))
	p.keyless(instance, "release", "--dry-run").expect(t, 0, "Add:", "")
	fixture.WriteFile(t, instance.TrustedRoot, "<html>")
	p.keyless(instance, "release").expect(t, 1, "", "is not JSON")

	t.Setenv("PATH", fixture.FakeCompilerPath(t))
	p.run("release", "--sign-key=hashivault://release").expect(t, 1, "", "put cosign 2.6 or later on PATH")
	if _, err := os.Stat(p.dir + "/charts"); err == nil {
		t.Error("a run that could not sign has begun its work")
	}
}
