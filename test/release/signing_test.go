//go:build real

package release

import (
	"encoding/base64"
	"encoding/json"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// cosigns are the programs of versions 2 and 3, which read different forms of a claim.
var cosigns = []string{"cosign2", "cosign"}

func cosign(program, key string, args ...string) *exec.Cmd {
	return exec.Command(program, append(args, "--key", key, "--insecure-ignore-tlog")...)
}

// skopeo pulls this machine's platform, as a node that requires the key does.
func skopeo(t *testing.T, key, image string) *exec.Cmd {
	dir := t.TempDir()
	fixture.WriteFile(t, dir+"/policy.json", `{"default": [{"type": "sigstoreSigned", "keyPath": "`+key+`"}]}`)
	fixture.WriteFile(t, dir+"/registries.d/all.yaml", "default-docker: {use-sigstore-attachments: true}")
	return exec.Command("skopeo", "--policy", dir+"/policy.json", "--registries.d", dir+"/registries.d",
		"copy", "--src-tls-verify=false", "docker://"+image, "dir:"+dir+"/image")
}

// expectRefused tells a refusal from a failure to run by what the program says.
func expectRefused(t *testing.T, cmd *exec.Cmd, phrase string) {
	t.Helper()
	if printed, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(printed), phrase) {
		t.Errorf("%s: %v, want a refusal with %q:\n%s", cmd, err, phrase, printed)
	}
}

func attested(t *testing.T, program, key, kind, image string) string {
	t.Helper()
	var envelope struct{ Payload string }
	printed := harness.Output(t, cosign(program, key, "verify-attestation", "--type", kind, image))
	fixture.Must(t, json.Unmarshal([]byte(printed), &envelope))
	statement, err := base64.StdEncoding.DecodeString(envelope.Payload)
	fixture.Must(t, err)
	return string(statement)
}

func TestOtherToolsVerifyOurSignatures(t *testing.T) {
	t.Setenv("COSIGN_PASSWORD", fixture.KeyPassword)
	private, public := harness.CosignKeys(t, t.TempDir())
	_, wrong := harness.CosignKeys(t, t.TempDir())

	host, writes := countingProxy(t)
	registry := host + "/signed"
	args := []string{"--repo", harness.Shared("agones-charts"), "--versions", ">=1.59", "--registry", registry, hostPlatform, "--sign-key", private}
	mustRelease(t, t.TempDir(), args...)
	operator, catalog := registry+"/agones:v1.60.0", registry+"/agones-operator-catalog:latest"
	verify := func(key string) *exec.Cmd {
		return exec.Command(harness.Binary(), "verify", "--registry", registry, "--key", key)
	}

	t.Run("the right key", func(t *testing.T) {
		platform := registry + "/agones@" + strings.TrimSpace(run(t, "crane", "digest", "--platform", "linux/"+runtime.GOARCH, operator))
		for _, image := range []string{operator, platform, registry + "/agones-operator:v1.60.0", catalog} {
			for _, program := range cosigns {
				harness.Output(t, cosign(program, public, "verify", image))
			}
			harness.Output(t, skopeo(t, public, image))
		}
		harness.Output(t, verify(public))
	})

	t.Run("the SBOM and provenance", func(t *testing.T) {
		chartDigest, _, _ := strings.Cut(run(t, "sha256sum", harness.UpstreamChart("1.60.0")), " ")
		for _, program := range cosigns {
			if sbom := attested(t, program, public, "cyclonedx", operator); !strings.Contains(sbom, "pkg:golang/helm.sh/helm/v4@") {
				t.Errorf("%s: the SBOM lacks Helm: %.500s", program, sbom)
			}
			if provenance := attested(t, program, public, "slsaprovenance1", operator); !strings.Contains(provenance, chartDigest) {
				t.Errorf("%s: the provenance lacks the chart's digest: %s", program, provenance)
			}
		}
	})

	t.Run("a second run", func(t *testing.T) {
		writes.Store(0)
		mustRelease(t, t.TempDir(), args...)
		if writes.Load() != 0 {
			t.Errorf("%d manifests written", writes.Load())
		}
	})

	t.Run("a wrong key", func(t *testing.T) {
		for _, program := range cosigns {
			expectRefused(t, cosign(program, wrong, "verify", operator), "no matching")
		}
		expectRefused(t, skopeo(t, wrong, operator), "Source image rejected")
		expectRefused(t, verify(wrong), "unsigned")
	})

	t.Run("a swapped image", func(t *testing.T) {
		run(t, "crane", "copy", registry+"/agones:v1.59.0", operator)
		expectRefused(t, skopeo(t, public, operator), "Source image rejected")
		expectRefused(t, verify(public), operator)

		run(t, "crane", "mutate", "--label", "swapped=true", "--platform", "linux/"+runtime.GOARCH, operator)
		for _, program := range cosigns {
			expectRefused(t, cosign(program, public, "verify", operator), "no signatures")
		}
	})
}
