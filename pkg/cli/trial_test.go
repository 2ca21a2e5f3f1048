package cli_test

import (
	"strings"
	"testing"
)

// None of these gets as far as a control plane. test/e2e/trial has those that do.
func TestTestRefusesAtOnce(t *testing.T) {
	t.Setenv("KUBEBUILDER_ASSETS", t.TempDir())
	dir := t.TempDir()
	test := func(line string) outcome {
		return execute(t, append([]string{"-C", dir, "--config", "sample", "test"}, strings.Fields(line)...)...)
	}

	for line, want := range map[string]string{
		"./bundle":                        "give --kubeconfig",
		"--catalog 127.0.0.1:1/catalog":   "give --kubeconfig",
		"./bundle --kubeconfig kind.yaml": "bundles need --registry",
		"--package widgets":               "--package needs --catalog",
		"--kubeconfig=":                   "--kubeconfig",
		"--timeout 0":                     "--timeout",
		"--catalog ./dir --kubeconfig k":  "is not an image",
	} {
		test(line).expect(t, 2, "", want)
	}

	test("-o json").expect(t, 1, `"tests": []`, "vendor")
	execute(t, "-C", dir, "--config", "sample", "vendor").expect(t, 0, "", "")
	test("--versions 9.x").expect(t, 1, "", `no version is in "9.x"`)
	test("--versions 0.9.0").expect(t, 1, "", "nothing can be tested")
	test("").expect(t, 1, "", "KUBEBUILDER_ASSETS must name a folder")
}
