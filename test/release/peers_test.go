//go:build real

package release

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// export unpacks an image, with its modes, into a new folder that any user may enter.
func export(t *testing.T, image string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "image")
	fixture.Must(t, os.Mkdir(dir, 0o755))
	const script = `crane export --platform "$0" "$1" - | tar -xp --no-same-owner -C "$2"`
	run(t, "bash", "-o", "pipefail", "-c", script, "linux/"+runtime.GOARCH, image, dir)
	return dir
}

// mistakenWarning matches what operator-sdk 1.42.0 gets wrong. It takes any right over a kind that once had a beta
// version for a use of that version, and it predates the name that opm requires of a rebuild.
var mistakenWarning = regexp.MustCompile(`(?m)^.*(Migrate the API\(s\) for (\w+: \(\[[^ ]*ClusterPermissions[^ ]*\]\),?)+"$|-v[0-9.]+-[0-9]+ is not following the recommended naming).*$`)

func passesOperatorSDK(t *testing.T, bundle string) {
	out, err := exec.Command("operator-sdk", "bundle", "validate", bundle, "--select-optional", "suite=operatorframework").CombinedOutput()
	passed := err == nil && strings.Contains(string(out), "completed successfully")
	warned := strings.Contains(mistakenWarning.ReplaceAllString(string(out), ""), "level=warn")
	if !passed || warned {
		t.Errorf("operator-sdk: %v\n%s", err, out)
	}
}

func passesScorecard(t *testing.T, bundle string) {
	for _, test := range harness.ScorecardTests {
		printed := harness.Output(t, harness.Scorecard(bundle, test))

		var status scorecard.TestStatus
		fixture.Must(t, json.Unmarshal([]byte(printed), &status))
		if len(status.Results) != 1 || status.Results[0].State != scorecard.PassState {
			t.Errorf("%s: %+v", test, status)
		}
	}
}

func agreesWithOPMRender(t *testing.T, configs, image string) {
	home := t.TempDir()
	repository, _, _ := strings.Cut(image, "@")
	fixture.WriteFile(t, home+"/.config/containers/policy.json",
		`{"default":[{"type":"reject"}],"transports":{"docker":{"`+repository+`":[{"type":"insecureAcceptAnything"}]}}}`)
	render := exec.Command("opm", "render", "--use-http", "--migrate-level", "bundle-object-to-csv-metadata", image)
	render.Env = append(render.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home+"/.config")

	theirs := entryOf(t, harness.Output(t, render), image)
	ours := entryOf(t, fixture.ReadFile(t, configs+"/agones-operator/catalog.yaml"), image)
	if diff := cmp.Diff(theirs, ours); diff != "" {
		t.Errorf("our entry (+) differs from opm's (-):\n%s", diff)
	}
}

// entryOf returns a catalog's entry for a bundle image as plain values, in which the order of keys does not count.
func entryOf(t *testing.T, catalog, image string) any {
	t.Helper()
	content, err := declcfg.LoadReader(strings.NewReader(catalog))
	fixture.Must(t, err)
	position := slices.IndexFunc(content.Bundles, func(b declcfg.Bundle) bool { return b.Image == image })
	if position < 0 {
		t.Fatalf("the catalog has no entry for %s", image)
	}

	text, err := json.Marshal(content.Bundles[position])
	fixture.Must(t, err)
	var entry any
	fixture.Must(t, json.Unmarshal(text, &entry))
	return entry
}
