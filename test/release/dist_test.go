//go:build real

package release

import (
	"debug/buildinfo"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestAReleasedBinaryNeedsNoGo(t *testing.T) {
	source := harness.CopyOfSource(t)
	run(t, "make", "-C", source, "dist", "VERSION=v9.9.9", "HOSTS=linux/"+runtime.GOARCH, "PREBUILT="+runtime.GOARCH)

	registry := harness.Registry(t) + "/dist"
	release := exec.Command(source+"/bin/agones-olm-linux-"+runtime.GOARCH, "release",
		"--repo", harness.Shared("agones-charts"), "--versions", "1.60.0", "--registry", registry, hostPlatform)
	release.Dir = t.TempDir()
	release.Env = []string{"HOME=" + t.TempDir()}
	harness.Output(t, release)

	expectServed(t, registry+"/agones-operator-catalog:latest", "agones-operator.v1.60.0")
	operator := export(t, registry+"/agones:v1.60.0")
	run(t, "diff", "-r", operator, compiledHere(t))
	expectLicenses(t, operator, "/usr/local/bin/operator")
	expectLicenses(t, export(t, registry+"/agones-operator-catalog:latest"), "/bin/catalog-server")
	expectToolImage(t, source)
}

func expectToolImage(t *testing.T, source string) {
	base, image := harness.Registry(t)+"/dist/base:v1", harness.Registry(t)+"/dist/agones-olm"
	fixture.Base{Architectures: []string{runtime.GOARCH}}.Push(t, base)
	run(t, "go", "run", "-C", source, "./cmd/toolimage", base, image, "v9.9.9")

	files := export(t, image+":latest")
	expectAll(t, "the image's tool", run(t, files+"/usr/local/bin/agones-olm", "version"), "agones-olm v9.9.9")
	expectLicenses(t, files, "/usr/local/bin/agones-olm")
}

// expectLicenses goes by the modules that the program itself says that it links.
func expectLicenses(t *testing.T, files, program string) {
	t.Helper()
	info, err := buildinfo.ReadFile(files + program)
	fixture.Must(t, err)
	for _, module := range append(info.Deps, &debug.Module{Path: "go"}) {
		if found, _ := filepath.Glob(files + "/licenses/" + module.Path + "/[LlCU]*"); len(found) == 0 {
			t.Errorf("%s has no licence of %s", program, module.Path)
		}
	}
	expectAll(t, "our licence", fixture.ReadFile(t, files+"/licenses/LICENSE"), "Apache License")
}

// compiledHere returns the operator's files as a tool without prebuilt programs makes them.
func compiledHere(t *testing.T) string {
	return export(t, harness.Publish(t, "1.60.0").Registry+"/agones:v1.60.0")
}
