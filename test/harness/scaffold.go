//go:build real

package harness

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// Scaffold takes a chart that has no config through "init --chart" and "release", with the agones-olm at the path tool.
// It returns all that the two printed, also when one fails.
func Scaffold(t testing.TB, tool, chart, repository string, initFlags ...string) (r Release, printed string, err error) {
	t.Helper()
	dir, err := scratch("release")
	Check(t, err)
	r = Release{Product: Product{Name: chart}, Dir: dir, Registry: Registry(t) + "/" + filepath.Base(dir)}

	printed, err = r.Run(tool, append([]string{"init", "--chart", chart, "--repo", repository}, initFlags...)...)
	if err != nil {
		return r, printed, err
	}
	r.Product = scaffoldedProduct(t, dir, chart)

	more, err := r.Run(tool, "--config", chart, "release", "--registry", r.Registry, "--platform", "linux/"+runtime.GOARCH)
	return r, printed + more, err
}

// Run runs the agones-olm at the path tool in the release's project, and returns all that it printed.
func (r Release) Run(tool string, args ...string) (string, error) {
	printed, err := exec.Command(tool, append([]string{"-C", r.Dir}, args...)...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("agones-olm %s: %w\n%s", strings.Join(args, " "), err, printed)
	}
	return string(printed), err
}

func scaffoldedProduct(t testing.TB, project, chart string) Product {
	t.Helper()
	cfg, err := config.Load(project, chart)
	Check(t, err)

	api := cfg.API
	return Product{
		Name: chart, Package: cfg.Package, Namespace: api.Namespace, Kind: api.Kind, JobsSucceed: true,
		Resources: schema.GroupVersionResource{Group: api.Group, Version: api.Version, Resource: api.Plural},
	}
}
