//go:build real

package release

import (
	"os/exec"
	"runtime"
	"testing"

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
	run(t, "cmp", export(t, registry+"/agones:v1.60.0")+"/usr/local/bin/operator", compiledHere(t))
}

// compiledHere returns the operator's runtime as a tool without prebuilt programs makes it.
func compiledHere(t *testing.T) string {
	return export(t, harness.Publish(t, "1.60.0").Registry+"/agones:v1.60.0") + "/usr/local/bin/operator"
}
