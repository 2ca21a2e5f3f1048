//go:build real

package release

import (
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/fixture/sigstore"
	"github.com/agones-operator/agones-olm/test/harness"
)

// stayOnLoopback fails the test if a program that it starts asks for any other host.
func stayOnLoopback(t *testing.T) {
	proxy := "http://" + fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a program asked for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		t.Setenv(name, proxy)
	}
	t.Setenv("NO_PROXY", "")
	t.Setenv("no_proxy", "")
}

// sampleProject releases the sample chart, with a compiler that only pretends.
type sampleProject struct{ dir, registry string }

func newSampleProject(t *testing.T, name string) sampleProject {
	stayOnLoopback(t)
	useFakeCompiler(t)
	return sampleProject{t.TempDir(), harness.Registry(t) + "/" + name}
}

func (p sampleProject) command(verb string, args ...string) *exec.Cmd {
	return exec.Command(harness.Binary(), append([]string{verb, "-C", p.dir, "--config=sample", "--registry", p.registry}, args...)...)
}

func (p sampleProject) release(t *testing.T, version string, args ...string) {
	t.Helper()
	harness.Output(t, p.command("release", append(args, hostPlatform, "--versions", version)...))
}

func (p sampleProject) catalog() string { return p.registry + "/sample-operator-catalog:latest" }

func TestCosignVerifiesOurKeylessSignatures(t *testing.T) {
	const workflow = "https://ci.example.com/studio/operator/release.yaml@refs/heads/main"
	p, instance := newSampleProject(t, "keyless"), sigstore.New(t)
	instance.LogIn(t, workflow)
	p.release(t, "1.0.0", append(instance.SigningFlags(), "--sign-keyless")...)

	for _, program := range cosigns {
		verify := func(identity string, args ...string) *exec.Cmd {
			return exec.Command(program, slices.Concat(args, instance.VerifyingFlags(identity))...)
		}
		harness.Output(t, verify(workflow, "verify", p.catalog()))
		harness.Output(t, verify(workflow, "verify-attestation", "--type=cyclonedx", p.registry+"/sample:v1.0.0"))
		expectRefused(t, verify("https://ci.example.com/stranger", "verify", p.catalog()), "no matching")
	}
}

func TestCosignVerifiesWhatAKeyServiceHasSigned(t *testing.T) {
	p, root := newSampleProject(t, "service"), "--trusted-root="+sigstore.New(t).TrustedRoot
	uri, public := sigstore.Vault(t)
	fixture.WriteFile(t, p.dir+"/cosign.pub", public)
	_, wrong := harness.CosignKeys(t, t.TempDir())

	p.release(t, "1.0.0", "--sign-key", uri)
	harness.Output(t, p.command("verify", "--key", uri))
	for _, program := range cosigns {
		harness.Output(t, cosign(program, p.dir+"/cosign.pub", "verify", root, p.catalog()))
		expectRefused(t, cosign(program, wrong, "verify", root, p.catalog()), "no matching")
	}
	expectRefused(t, p.command("release", "--sign-key=hashivault://another"), "cosign public-key")
}

func TestAStrangersSignatureStopsNoRelease(t *testing.T) {
	t.Setenv("COSIGN_PASSWORD", fixture.KeyPassword)
	ours, public := harness.CosignKeys(t, t.TempDir())
	theirs, _ := harness.CosignKeys(t, t.TempDir())

	for name, flags := range map[string][]string{"unsigned": nil, "signed": {"--sign-key", ours}} {
		t.Run(name, func(t *testing.T) {
			p := newSampleProject(t, "stranger-"+name)
			p.release(t, "1.0.0", flags...)

			// The first writes the tag, and the second a referrer.
			offline := []string{"sign", "--yes", "--key", theirs, "--use-signing-config=false", "--tlog-upload=false", p.catalog()}
			for _, program := range cosigns {
				run(t, program, offline...)
			}
			p.release(t, "1.1.0", flags...)
			if flags != nil {
				harness.Output(t, p.command("verify", "--key", public))
			}
		})
	}
}

func useFakeCompiler(t *testing.T) {
	t.Setenv("PATH", fixture.FakeCompilerPath(t)+":"+os.Getenv("PATH"))
	t.Setenv("AGONES_OLM_CACHE", t.TempDir())
}
