//go:build real

package trial

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestLaterMinorsWaitAndPassesAreRecorded(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	private, public := harness.CosignKeys(t, t.TempDir())
	sample := func(version string) fixture.Chart { return fixture.Sample(t, version) }
	// The profile has a value that no chart reads, as one for later versions would.
	fixture.WriteFile(t, p.dir+"/config/sample.yaml", "extends: sample\nprofiles: [{name: later, values: {metrics: {port: 80}}}]\n")
	charts := []fixture.Chart{sample("1.0.0"), sample("1.1.0").With("templates/fault.yaml", hiddenLookup), sample("1.2.0")}

	first := p.release(t, 1, charts, "--test", "--sign-key", private)
	expectEqual(t, "published and waiting", fmt.Sprint(len(first.Published), first.Published[0].Version, first.Waiting), "1 1.0.0 [{1.2.0 1.1}]")

	// The patch takes the faulty version's place. 1.0.0 is now the published one, and is not tested again.
	p.dir = t.TempDir()
	second := p.release(t, 0, []fixture.Chart{sample("1.1.1")}, "--test", "--sign-key", private)
	expectEqual(t, "the tests", outcomes(second.Tests), "1.0.0 to 1.1.1 passed\n1.1.1 passed")

	status := report[release.Status](t, p, 0, "status", "--registry", p.registry)
	expectEqual(t, "the record", fmt.Sprint(*status.Builds[1].Tested), fmt.Sprintf("{%s [1.0.0] []}", second.Tests[0].Kubernetes))
	table, _ := p.run(t, 0, "status", "--registry", p.registry)
	expectWords(t, table, "TESTED ON", second.Tests[0].Kubernetes)

	again := report[release.Testing](t, p, 0, "test", "--registry", p.registry)
	expectEqual(t, "a second test", outcomes(again.Tests), "1.0.0 to 1.1.1 skipped\n1.1.1 skipped")

	p.run(t, 0, "verify", "--registry", p.registry, "--key", public)
	expectWords(t, attestedByCosign(t, public, second.Published[0].BundleImage), `"result":"PASSED"`, `"1.0.0 to 1.1.1"`)
	expectEqual(t, "what is left", fmt.Sprint(len(p.leftInTemp())), fmt.Sprint(failuresIn(first)))
}

func failuresIn(summary release.Summary) (failures int) {
	for _, r := range summary.Tests {
		if r.Err() != nil {
			failures++
		}
	}
	return failures
}

// attestedByCosign returns the statement of an image's test result, once real cosign has verified it.
func attestedByCosign(t *testing.T, key, image string) string {
	t.Helper()
	verify := exec.Command("cosign", "verify-attestation", "--key", key, "--type", sign.TestResult, "--insecure-ignore-tlog", "--allow-http-registry", image)
	verify.Env = append(verify.Environ(), "HOME="+t.TempDir())
	var envelope struct{ Payload string }
	fixture.Must(t, json.Unmarshal([]byte(harness.Output(t, verify)), &envelope))

	statement, err := base64.StdEncoding.DecodeString(envelope.Payload)
	fixture.Must(t, err)
	var compact bytes.Buffer
	fixture.Must(t, json.Compact(&compact, statement))
	return compact.String()
}

func TestAgones(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	p := newProject(t)
	p.run(t, 0, "--config", "agones", "vendor", "--repo", harness.Shared("agones-charts"), "--versions", ">=1.59")

	junit, text := p.run(t, 0, "--config", "agones", "test", "-o", "junit")
	expectWords(t, junit, `tests="2" failures="0"`, `<testcase name="1.59.0 to 1.60.0" classname="test">`)
	expectWords(t, text, "Passed:    1.60.0\n", "Pods were reported ready, and not run")
	if strings.Contains(text, "Note:") {
		t.Errorf("something was left out:\n%s", text)
	}
}
