//go:build real

package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// EarlierRelease is a release of agones-olm whose operators still run in clusters.
type EarlierRelease struct {
	Commit string
	// stockRuntime says that its operators are operator-sdk's helm-operator.
	stockRuntime bool
}

// The last release of each kind of operator.
var (
	StockRuntimeRelease = EarlierRelease{Commit: "8d4b506", stockRuntime: true}
	// TemplateEngineRelease has our controller, and keeps generated values by means of Helm templates.
	TemplateEngineRelease = EarlierRelease{Commit: "3c8436f"}
)

// Build is a Preparation that compiles the release from the repository's history.
func (r EarlierRelease) Build(scratch string) error {
	archive, err := output(exec.Command("git", "-C", Checkout(), "archive", r.Commit))
	if err != nil {
		return fmt.Errorf(`the tests need the repository's history; run "git fetch --unshallow": %w`, err)
	}

	source := filepath.Join(scratch, r.Commit)
	if err := os.Mkdir(source, 0o755); err != nil {
		return err
	}
	unpack := exec.Command("tar", "-x", "-C", source)
	unpack.Stdin = strings.NewReader(archive)
	if _, err := output(unpack); err != nil {
		return err
	}

	_, err = output(exec.Command("go", "build", "-C", source, "-buildvcs=false", "-o", "agones-olm", "./cmd/agones-olm"))
	if err != nil || r.stockRuntime {
		return err
	}
	return compileOperator(filepath.Join(source, "agones-olm"), scratch)
}

// Tool is the path of what Build has compiled.
func (r EarlierRelease) Tool() string { return Scratch(r.Commit, "agones-olm") }

// Runs returns the request as a run of this release.
func (r EarlierRelease) Runs(t testing.TB, request Request) Request {
	t.Helper()
	request.Tool = r.Tool()
	if r.stockRuntime {
		request.Config += "operator: {baseImage: '" + stockRuntimeImage(t) + "'}\n"
	}
	return request
}

// stockRuntimeImage has the helm-operator of "make tools", which spares that release compiling the same program.
func stockRuntimeImage(t testing.TB) string {
	t.Helper()
	reference := Registry(t) + "/stock/helm-operator:v1"
	_, err := programs.get(reference, func() (string, error) {
		program, err := exec.LookPath("helm-operator")
		if err != nil {
			return "", err
		}
		return "", PushProgram(program, "usr/local/bin/helm-operator", nil, reference)
	})
	Check(t, err)
	return reference
}
