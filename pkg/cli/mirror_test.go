package cli_test

import (
	"os"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestMirrorWritesClusterFilesInTheProject(t *testing.T) {
	t.Chdir(t.TempDir())
	p := newPublisher(t, bareCatalog)
	p.run("release", "--versions", "1.0.0").expect(t, 0, "Published:", "")
	p.run("mirror", p.registry, p.host+"/inside").expect(t, 0, "File:      "+p.dir+"/cluster/catalogsource.yaml", "")

	here, err := os.ReadDir(".")
	fixture.Must(t, err)
	if len(here) > 0 {
		t.Errorf("the current folder has %v", here)
	}
}
