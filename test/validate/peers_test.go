//go:build real

// Package validate compares pkg/lint with the tools that it stands in for, on published bundles and catalogs.
package validate

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

const (
	defaultVerdict   = "bundle-validate"
	frameworkVerdict = "bundle-validate-operatorframework"
	// crashed is the state of a scorecard test that ends without a result.
	crashed = "crash"
)

// public returns the paths in the test data that match a pattern.
func public(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(data.Path(pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf(`there is no %s: run "make testdata"`, data.Path(pattern))
	}
	return paths
}

// peer runs a real tool, and reports whether it succeeded. One that is missing fails the test.
func peer(t *testing.T, name string, args ...string) (stdout []byte, stderr string, ok bool) {
	t.Helper()
	stdout, err := exec.CommandContext(t.Context(), name, args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return stdout, string(exit.Stderr), false
	}
	fixture.Must(t, err)
	return stdout, "", true
}

func verdict(passed bool) string {
	if passed {
		return "pass"
	}
	return "fail"
}

func checker(t *testing.T, selection string) *lint.Checker {
	t.Helper()
	c, err := lint.New(lint.Options{Select: []string{selection}})
	fixture.Must(t, err)
	return c
}

// ourVerdicts reads scorecard's states from the JSON that users get.
func ourVerdicts(t *testing.T, dir string) map[string]string {
	t.Helper()
	run := func(selection string) lint.Report { return checker(t, selection).Bundle(dir, os.DirFS(dir)) }
	verdicts := map[string]string{
		defaultVerdict:   verdict(!run("bundle").Failed(false)),
		frameworkVerdict: verdict(!run("operatorframework").Failed(false)),
	}

	var out bytes.Buffer
	fixture.Must(t, run("scorecard").Write(&out, "json"))
	var list scorecard.TestList
	fixture.Must(t, json.Unmarshal(out.Bytes(), &list))

	for _, test := range list.Items {
		if test.Spec.Labels["suite"] == "scorecard" {
			result := test.Status.Results[0]
			verdicts[result.Name] = string(result.State)
		}
	}
	return verdicts
}

func theirVerdicts(t *testing.T, dir string) map[string]string {
	t.Helper()
	_, _, byDefault := peer(t, "operator-sdk", "bundle", "validate", dir)
	_, _, withSuite := peer(t, "operator-sdk", "bundle", "validate", dir, "--select-optional", "suite=operatorframework")

	verdicts := map[string]string{defaultVerdict: verdict(byDefault), frameworkVerdict: verdict(withSuite)}
	for _, name := range harness.ScorecardTests {
		verdicts[name] = scorecardState(t, dir, name)
	}
	return verdicts
}

func scorecardState(t *testing.T, dir, test string) string {
	t.Helper()
	// A missing program must not count as a crash.
	_, err := exec.LookPath("scorecard-test")
	fixture.Must(t, err)

	out, _ := harness.Scorecard(dir, test).Output() // a failure leaves no result
	var status scorecard.TestStatus
	if err := json.Unmarshal(out, &status); err != nil {
		return crashed
	}
	return string(status.Results[0].State)
}
