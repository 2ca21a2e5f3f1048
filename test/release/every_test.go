//go:build real

package release

import (
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// countingProxy stands before the real registry, and counts the manifests that are written.
func countingProxy(t *testing.T) (host string, writes *atomic.Int32) {
	writes = &atomic.Int32{}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: harness.Registry(t)})
	host = fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/manifests/") {
			writes.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	return host, writes
}

func TestReleaseOfEveryChart(t *testing.T) {
	host, writes := countingProxy(t)
	dir := t.TempDir()
	registry := host + "/every"
	args := []string{"--repo", harness.Shared("agones-charts"), "--registry", registry}
	all := os.Getenv("AGONES_OLM_PEER_VERSIONS") == "all"
	if !all {
		args = append(args, hostPlatform) // a second runtime takes minutes to compile
	}

	first := mustRelease(t, dir, args...)
	before := tags(t, registry)
	const catalogs, claims = 2, 2
	if first.Charts != 62 || len(first.Published) != 51 || len(before) != 51+51+catalogs+claims {
		t.Fatalf("%d charts, %d published, %d tags", first.Charts, len(first.Published), len(before))
	}
	for _, f := range first.Findings {
		if f.Rule != "crd-upgrade" {
			t.Errorf("finding: %v", f)
		}
	}

	sampled := []string{"1.11.0", "1.32.0", "1.47.0", "1.60.0"}
	if all {
		sampled = strings.Fields(first.versions())
	}

	t.Run("bundles", func(t *testing.T) {
		for _, version := range sampled {
			t.Run(version, func(t *testing.T) {
				t.Parallel()
				bundle := export(t, registry+"/agones-operator:v"+version)
				passesOperatorSDK(t, bundle)
				passesScorecard(t, bundle)
				decodesStrictly(t, bundle)
				holdsNoPackagedKey(t, registry+"/agones:v"+version)
			})
		}
	})
	t.Run("catalog", func(t *testing.T) {
		configs := filepath.Join(export(t, registry+"/agones-operator-catalog:latest"), "configs")
		run(t, "opm", "validate", configs)
		agreesWithOPMRender(t, configs, first.Published[len(first.Published)-1].BundleImage)
	})
	t.Run("skopeo", func(t *testing.T) {
		built := t.TempDir()
		mustRelease(t, built, "--repo", harness.Shared("agones-charts"), "--versions", "1.60.0")

		for _, image := range []string{"agones:v1.60.0", "agones-operator:v1.60.0", "agones-operator-catalog:latest"} {
			for _, source := range []string{"docker://" + registry + "/" + image, "oci:" + built + "/dist:" + image} {
				run(t, "skopeo", "--insecure-policy", "copy", "--all", "--src-tls-verify=false", source, "dir:"+t.TempDir())
			}
		}
	})
	t.Run("second run", func(t *testing.T) {
		writes.Store(0)
		again := mustRelease(t, dir, args...)
		if writes.Load() != 0 {
			t.Errorf("%d manifests written", writes.Load())
		}
		if again.Catalog.Digest != first.Catalog.Digest {
			t.Errorf("the catalog was %s, and is %s", first.Catalog.Digest, again.Catalog.Digest)
		}
	})
	t.Run("late patch", func(t *testing.T) {
		late := mustRelease(t, t.TempDir(), append(args, "--repo", harness.Shared("agones-charts-odd"), "--versions", "1.52.1")...)
		if late.versions() != "1.52.1" {
			t.Errorf("published %s", late.versions())
		}
		expectOnlyLatestMoved(t, before, tags(t, registry))

		hops := run(t, harness.Binary(), "graph", registry+"/agones-operator-catalog:latest", "--from", "1.52.1")
		for _, want := range []string{"1.52.1 -> 1.53.0 -> 1.54.0", "1.60.0 (the head)"} {
			if strings.Count(hops, want) != olmVersions {
				t.Errorf("want %q for each OLM in:\n%s", want, hops)
			}
		}
	})
}

func TestAnotherFolderZoneAndUmaskGiveTheSameDigests(t *testing.T) {
	// Images name their registry, so two empty ones must stand at the same address in turn.
	var backend atomic.Pointer[fixture.Registry]
	host := fixture.Serve(t, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: backend.Load().Host})
	}})

	releaseOn := func(m machine, folder string) (dir string, digests map[string]string) {
		backend.Store(fixture.NewRegistry(t))
		dir = filepath.Join(t.TempDir(), folder)
		fixture.Must(t, os.Mkdir(dir, 0o755))
		m.release(t, dir, "--repo", harness.Shared("agones-charts"), "--versions", ">=1.59", "--registry", host+"/same", hostPlatform)
		return dir, tags(t, host+"/same")
	}
	firstDir, first := releaseOn(usualMachine, "plain")
	secondDir, second := releaseOn(machine{zone: "Pacific/Chatham", umask: "077"}, "un dossier accentué")

	// Two operators, two bundles, the catalog's two tags and the run's two claims.
	if len(first) != 8 || !maps.Equal(first, second) {
		t.Errorf("digests differ:\n%v\n%v", first, second)
	}
	run(t, "diff", "-r", firstDir, secondDir)
}

func decodesStrictly(t *testing.T, bundle string) {
	files, err := filepath.Glob(bundle + "/manifests/*.crd.yaml")
	if err != nil || len(files) != 6 {
		t.Fatalf("CRDs: %v %v", files, err)
	}

	for _, file := range files {
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.UnmarshalStrict([]byte(fixture.ReadFile(t, file)), &crd); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		if crd.Spec.Names.Kind != "Agones" && crd.Annotations["helm.sh/resource-policy"] != "keep" {
			t.Errorf("%s is not kept", crd.Name)
		}
	}
}

func holdsNoPackagedKey(t *testing.T, operator string) {
	for name, text := range fixture.Files(t, fixture.Pull(t, operator, runtime.GOARCH)) {
		// A supplied copy of the charts may have a placeholder where upstream's has a key.
		hasKey := strings.Contains(text, "PRIVATE KEY-----") || strings.Contains(text, "PRIVATE-KEY")
		packaged := hasKey || strings.Contains(name, "/certs/") || strings.Contains(text, "BEGIN CERTIFICATE")
		if strings.HasPrefix(name, "opt/") && packaged {
			t.Errorf("%s holds a packaged key or certificate", name)
		}
	}
}
