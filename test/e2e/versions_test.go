//go:build real

package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/harness"
)

// TestEveryVersion installs each version's example, and watches it settle.
// AGONES_OLM_E2E_VERSIONS is "all", or versions with commas between them.
func TestEveryVersion(t *testing.T) {
	t.Parallel()
	wanted := cmp.Or(os.Getenv("AGONES_OLM_E2E_VERSIONS"), oldest+","+middle+","+newest)
	if wanted != "all" {
		installInTurn(t, strings.Split(wanted, ","), func(v string) harness.Release { return harness.Publish(t, v) })
		return
	}

	all := harness.Publish(t, ">="+oldest)
	// Several clusters, so that one's waiting is another's turn to work.
	for names := range slices.Chunk(bundledVersions(t, all), 9) {
		t.Run("from "+names[0], func(t *testing.T) {
			t.Parallel()
			installInTurn(t, names, func(string) harness.Release { return all })
		})
	}
}

// bundledVersions lists a release of every chart, oldest first.
func bundledVersions(t *testing.T, all harness.Release) []string {
	bundles, err := filepath.Glob(filepath.Join(all.Dir, "bundles", harness.Package, "*"))
	harness.Check(t, err)
	if len(bundles) < 51 {
		t.Fatalf("only %d versions were bundled", len(bundles))
	}

	var versions []version.Version
	for _, bundle := range bundles {
		v, err := version.Parse(filepath.Base(bundle))
		harness.Check(t, err)
		versions = append(versions, v)
	}

	var names []string
	for _, v := range version.Sorted(versions) {
		names = append(names, v.String())
	}
	return names
}

func installInTurn(t *testing.T, versions []string, releaseOf func(version string) harness.Release) {
	c := harness.NewCluster(t)
	seen := map[string]bool{}
	for _, v := range versions {
		bundle := releaseOf(v).Bundle(t, v)
		step(t, v, func(t *testing.T) {
			c.InstallBundle(t, bundle)
			c.CreateResource(t, bundle.Example(t, "Agones"))
			c.AwaitReady(t, v)
			installed := observe(t, c)

			c.AwaitReconciles(t, 10)
			c.RestartOperator(t)
			installed.expect(t, c, change{})
			if installed.Revision != 1 {
				t.Errorf("the install took %d revisions", installed.Revision)
			}

			expectVersion(t, c, bundle, v)
			expectTrust(t, c)
			expectRollOnRotation(t, c)
			expectNoSecretsInResource(t, c)

			for name, digest := range installed.Certificates {
				if seen[digest] {
					t.Errorf("%s is the same as in an earlier install", name)
				}
			}
			for _, digest := range installed.Certificates {
				seen[digest] = true
			}

			remove(t, c)
			expectNothingForbidden(t, c)
		})
	}
}

// expectVersion checks that the status and every image of Agones name the version, and that the CSV lists the images.
func expectVersion(t *testing.T, c *harness.Cluster, bundle *harness.Bundle, v string) {
	t.Helper()
	c.AwaitDeployed(t, "agones "+v+",")

	images := operandImages(t, c)
	if len(images) < 4 {
		t.Errorf("the images are %v, want at least controller, sidecar, allocator and ping", images)
	}
	for _, image := range images {
		if !strings.HasSuffix(image, ":"+v) {
			t.Errorf("%s is not of version %s", image, v)
		}
		expectRelated(t, bundle, image)
	}
}

func operandImages(t *testing.T, c *harness.Cluster) []string {
	t.Helper()
	var images []string
	for _, d := range deployments(t, c) {
		for _, container := range d.Spec.Template.Spec.Containers {
			images = append(images, container.Image)
			for _, variable := range container.Env {
				if variable.Name == "SIDECAR_IMAGE" {
					images = append(images, variable.Value)
				}
			}
		}
	}
	return images
}

// expectRollOnRotation checks that all pods which read a certificate carry the checksum that TestChange sees at work.
func expectRollOnRotation(t *testing.T, c *harness.Cluster) {
	t.Helper()
	for _, d := range deployments(t, c) {
		pod := d.Spec.Template
		readsSecret := slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Secret != nil })
		if readsSecret && pod.Annotations["revision/tls-cert"] == "" {
			t.Errorf("%s would not roll for a new certificate", d.Name)
		}
	}
}

func expectRelated(t *testing.T, bundle *harness.Bundle, image string) {
	t.Helper()
	for _, related := range bundle.CSV.Spec.RelatedImages {
		if related.Image == image || related.Image == "docker.io/"+image {
			return
		}
	}
	t.Errorf("%s is not among the relatedImages %v", image, bundle.CSV.Spec.RelatedImages)
}

func expectNoSecretsInResource(t *testing.T, c *harness.Cluster) {
	t.Helper()
	resource, err := c.Dynamic.Resource(harness.AgonesResources).Namespace(namespace).Get(t.Context(), harness.Name, metav1.GetOptions{})
	harness.Check(t, err)
	text, err := json.Marshal(resource)
	harness.Check(t, err)

	t.Logf("the resource has %d bytes", len(text))
	if len(text) >= 20_000 {
		t.Errorf("the resource has %d bytes", len(text))
	}

	const pem = "-----BEGIN R"
	for _, marker := range []string{"PRIVATE KEY", base64.StdEncoding.EncodeToString([]byte(pem))} {
		if strings.Contains(string(text), marker) {
			t.Errorf("the resource holds a key: it contains %q", marker)
		}
	}
}
