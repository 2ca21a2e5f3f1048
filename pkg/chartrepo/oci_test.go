package chartrepo_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// pushChart stores an archive as "helm push" does, with a provenance layer before it.
func pushChart(t *testing.T, reference string, archive []byte, mediaType types.MediaType) {
	t.Helper()
	img := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), "application/vnd.cncf.helm.config.v1+json")
	img, err := mutate.AppendLayers(img,
		static.NewLayer([]byte("signed"), "application/vnd.cncf.helm.chart.provenance.v1.prov"), static.NewLayer(archive, mediaType))
	fixture.Must(t, err)
	img = mutate.Annotations(img, map[string]string{"org.opencontainers.image.created": "2026-02-01T10:00:00+01:00"}).(v1.Image)
	fixture.Must(t, crane.Push(img, reference))
}

func TestIndexWithOCIURLs(t *testing.T) {
	registry, archives := fixture.NewRegistry(t), map[string][]byte{}
	for _, v := range []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0"} {
		archives[v] = fixture.Sample(t, "1.0.0").As(v).Archive(t)
	}
	pushChart(t, registry.Backdoor+"/charts/sample:1.0.0", archives["1.0.0"], chartLayer)
	pushChart(t, registry.Backdoor+"/charts/sample:1.1.0", archives["1.1.0"], "application/tar+gzip")
	pushChart(t, registry.Backdoor+"/charts/sample:1.2.0", archives["1.0.0"], chartLayer)
	pushChart(t, registry.Backdoor+"/charts/sample:1.3.0", archives["1.3.0"], types.OCILayer)
	pushChart(t, registry.Backdoor+"/charts/sample:1.4.0", make([]byte, 11<<20), chartLayer)

	project, repo, charts := t.TempDir(), t.TempDir(), "oci://"+registry.Host+"/charts/sample"
	fixture.WriteRepository(t, repo, "sample", archives)
	rewrite := strings.NewReplacer("sample-1.1.0.tgz", charts, "sample-", charts+":", ".tgz", "")
	fixture.WriteFile(t, repo+"/index.yaml", rewrite.Replace(fixture.ReadFile(t, repo+"/index.yaml")))

	contains(t, vendor(t, project, repo, http.DefaultTransport),
		"1.0.0 true <nil>\n1.1.0 true <nil>\n", "1.2.0 false the archive's digest is", "1.3.0: it is not a Helm chart",
		"1.4.0: the file is larger than the limit of 10 MiB", "1.5.0: the registry answered 404")
	contains(t, readLock(t, project), "url: "+charts+":1.0.0\n", "url: "+charts+":1.1.0\n", "date: 2026-01-15T12:00:00Z")
	if got := files(t, project); got != "lock.yaml sample-1.0.0.tgz sample-1.1.0.tgz" {
		t.Errorf("left %s", got)
	}
}

func TestRegistryAsTheRepository(t *testing.T) {
	registry, auth := fixture.NewRegistry(t), &fixture.Auth{Robot: "me", Password: "hunter2", ReadOnly: []string{"charts/sample", "other/sample"}}
	registry.Play(auth.Fault)
	for tag, v := range map[string]string{"1.0.0": "1.0.0", "v1.1.0": "1.1.0", "1.1": "1.1.0", "latest": "1.1.0"} {
		pushChart(t, registry.Backdoor+"/charts/sample:"+tag, fixture.Sample(t, v).Archive(t), chartLayer)
	}
	project := t.TempDir()
	vendorAs := func(login, namespace string) string {
		got := vendor(t, project, fmt.Sprintf("oci://%s%s/%s", login, registry.Host, namespace), http.DefaultTransport)
		if strings.Contains(got, "hunter") {
			t.Errorf("the password shows in %s", got)
		}
		return got
	}

	contains(t, vendorAs("", "charts"), "401", "put a user and a password in the repository's URL")
	contains(t, vendorAs("me:hunter3@", "charts"), "401")
	contains(t, vendorAs("me:hunter2@", "other"), "/other/sample has no tag that is a version")
	contains(t, vendorAs("me:hunter2@", "charts"), "1.0.0 true <nil> sha256:", "\n1.1.0 true <nil> sha256:")
	contains(t, readLock(t, project), "url: oci://"+registry.Host+"/charts/sample:v1.1.0\n", "date: 2026-02-01T09:00:00Z")
	contains(t, vendorAs("me:hunter2@", "charts/"), "1.0.0 false <nil>\n1.1.0 false <nil>")
}
